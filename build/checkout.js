// Installs a checkout's packages and rebuilds it when they are out of date.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { fail, prependToPath, runNpm, runStep } from './tools.js';

export const root = fileURLToPath(new URL('..', import.meta.url));
const SOURCE_DIRECTORIES = ['core', 'main', 'native', 'preload', 'renderer'];
const BUILD_CONFIG = 'electron.vite.config.ts';

/** @param {string} file @returns {string} */
export const resolvePackageFile = (file) => join(root, 'node_modules', file);

/** @param {string} stampFile @param {string} state @param {() => void} refresh @returns {void} */
function runIfChanged(stampFile, state, refresh) {
  const digest = createHash('sha256').update(state).digest('hex');
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === digest) return;
  refresh();
  writeFileSync(stampFile, digest);
}

/** @param {string} node @param {boolean} [justInstalled] true if npm has just installed the packages @returns {void} */
export function installWhenStale(node, justInstalled = false) {
  runIfChanged(resolvePackageFile('.stresslab-stamp'), readFileSync(join(root, 'package-lock.json'), 'utf8'), () => {
    if (justInstalled && existsSync(resolvePackageFile('electron-vite'))) return;
    console.error('Installing packages…');
    prependToPath(node);
    // Every native package ships its binary, so no install script is needed.
    const args = [
      'ci',
      '--ignore-scripts',
      '--include=dev',
      '--no-audit',
      '--no-fund',
      '--no-dry-run',
      // A global install from git runs this with its own settings in the environment.
      '--global=false',
      '--prefix=.',
      '--loglevel=error',
    ];
    if (!runNpm(args, root)) fail('The packages could not be installed. Check the internet connection and try again.');
  });
}

/** @param {string} node @returns {void} */
export function buildWhenStale(node) {
  const sources = SOURCE_DIRECTORIES.flatMap((directory) =>
    readdirSync(join(root, directory), { recursive: true, encoding: 'utf8' }).map((file) => join(directory, file)),
  );
  const state = [...sources, BUILD_CONFIG, 'package-lock.json'].map((file) => {
    return `${file} ${String(statSync(join(root, file)).mtimeMs)}`;
  });
  runIfChanged(join(root, 'out', '.stamp'), state.join('\n'), () => {
    console.error('Building…');
    const steps = [
      [resolvePackageFile('assemblyscript/bin/asc.js'), '--config', 'native/kernels/asconfig.json'],
      [resolvePackageFile('electron-vite/bin/electron-vite.js'), 'build', '--logLevel', 'warn'],
    ];
    if (!steps.every((args) => runStep(node, args, { cwd: root }))) fail('The build failed; its errors are above.');
  });
}

/** A copy installed by npm has no sources and never rebuilds. @param {string} node @returns {void} */
export function refreshCheckout(node) {
  if (!existsSync(join(root, BUILD_CONFIG))) return;
  installWhenStale(node);
  buildWhenStale(node);
}
