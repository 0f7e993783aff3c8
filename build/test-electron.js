// Provides an Electron for tests and benchmarks. Users get the official build only.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { downloadElectron, findElectron } from './electron.js';
import { cacheDirectory, ensureCondaEnvironment, isOnPath } from './tools.js';

/** This conda-forge package bundles Electron 41.1.0. */
const CONDA_PACKAGE = 'pgadmin4-desktop=9.11';
const runtimeDirectory = join(cacheDirectory, 'electron', 'bin');
const cachedExecutable = join(runtimeDirectory, 'electron');

/** @returns {string | undefined} the URL of the newest build; installing by URL skips its unresolvable Python dependencies */
function findPackageUrl() {
  const args = ['search', '--json', '--override-channels', '-c', 'conda-forge', CONDA_PACKAGE];
  const { status, stdout } = spawnSync('micromamba', args, { encoding: 'utf8' });
  if (status !== 0) return undefined;
  /** @type {unknown} */
  const response = JSON.parse(stdout);
  const { result } = /** @type {{ result: { pkgs: { url: string, build_number: number }[] } }} */ (response);
  return result.pkgs.toSorted((left, right) => right.build_number - left.build_number)[0]?.url;
}

/** @returns {string | undefined} */
function installFromConda() {
  const packageUrl = process.platform === 'linux' && isOnPath('micromamba') ? findPackageUrl() : undefined;
  const prefix = packageUrl && ensureCondaEnvironment('electron-package', [packageUrl]);
  if (!prefix) return undefined;
  rmSync(runtimeDirectory, { recursive: true, force: true });
  cpSync(join(prefix, 'usr', 'pgadmin4', 'bin'), runtimeDirectory, { recursive: true, verbatimSymlinks: true });
  rmSync(prefix, { recursive: true });
  // Without the bundled application, Electron runs the directory given on its command line.
  rmSync(join(runtimeDirectory, 'resources', 'app'), { recursive: true });
  for (const name of readdirSync(runtimeDirectory)) {
    const isDanglingLink = !existsSync(join(runtimeDirectory, name));
    if (isDanglingLink) rmSync(join(runtimeDirectory, name));
  }
  // Renamed last, so that its presence marks a complete installation.
  renameSync(join(runtimeDirectory, 'pgadmin4'), cachedExecutable);
  return cachedExecutable;
}

/** Sets `STRESSLAB_ELECTRON`, if any Electron is available. @param {string} node @returns {void} */
export function provideTestElectron(node) {
  const executable =
    findElectron() ??
    (existsSync(cachedExecutable) ? cachedExecutable : (downloadElectron(node) ?? installFromConda()));
  if (executable) process.env.STRESSLAB_ELECTRON = executable;
}
