// Locates the Electron executable.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { resolvePackageFile } from './checkout.js';
import { fail } from './tools.js';

/** @returns {string | undefined} the executable in `STRESSLAB_ELECTRON`, or else the one that npm has downloaded */
export function findElectron() {
  const configuredPath = process.env.STRESSLAB_ELECTRON;
  if (configuredPath) {
    if (existsSync(configuredPath)) return resolve(configuredPath);
    fail(
      `STRESSLAB_ELECTRON is "${configuredPath}", which does not exist. Set it to an Electron executable, or unset it.`,
    );
  }
  const pathFile = resolvePackageFile('electron/path.txt');
  return existsSync(pathFile) ? join(resolvePackageFile('electron/dist'), readFileSync(pathFile, 'utf8')) : undefined;
}

/** @param {string} node @returns {string | undefined} the official executable, or undefined if the download failed */
export function downloadElectron(node) {
  console.error('Fetching Electron (once)…');
  spawnSync(node, [resolvePackageFile('electron/install.js')], { stdio: 'ignore' });
  return findElectron();
}
