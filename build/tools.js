// Programs and libraries that npm cannot supply, fetched once into a per-user cache.
// Like the rest of the launcher, this runs on Node 20 before any package is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';

const isWindows = process.platform === 'win32';
export const cacheDirectory = process.env.STRESSLAB_CACHE ?? join(homedir(), '.cache', 'stresslab');

/**
 * Runs a set-up step with its output on standard error, which keeps `--json` output clean.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnSyncOptions} [options]
 * @returns {boolean} whether it succeeded
 */
export function runStep(program, args, options = {}) {
  return spawnSync(program, args, { stdio: ['ignore', 2, 2], ...options }).status === 0;
}

/** @param {string[]} args @param {string} directory @returns {boolean} */
export function runNpm(args, directory) {
  // On Windows npm is a batch file, which only a shell can start.
  return runStep('npm', args, { cwd: directory, shell: isWindows });
}

/** @param {string} program @returns {boolean} */
export function isOnPath(program) {
  const file = isWindows ? `${program}.exe` : program;
  return (process.env.PATH ?? '').split(delimiter).some((directory) => existsSync(join(directory, file)));
}

/**
 * @param {string} name the cache entry
 * @param {string[]} packages
 * @param {boolean} [retry] whether to retry after an earlier failure; false keeps an offline start fast
 * @returns {string | undefined} the environment's prefix directory
 */
export function ensureCondaEnvironment(name, packages, retry = true) {
  const prefix = join(cacheDirectory, name);
  const readyMarkerFile = join(prefix, '.ready');
  const failedMarkerFile = `${prefix}.failed`;
  if (existsSync(readyMarkerFile)) return prefix;
  const packageManager = ['micromamba', 'mamba', 'conda'].find(isOnPath);
  if (!packageManager || (!retry && existsSync(failedMarkerFile))) return undefined;

  console.error(`Fetching ${packages.join(', ')} from conda-forge (once)…`);
  mkdirSync(cacheDirectory, { recursive: true });
  rmSync(prefix, { recursive: true, force: true });
  const isFetched = runStep(packageManager, [
    'create',
    '-yq',
    '-p',
    prefix,
    '--override-channels',
    '-c',
    'conda-forge',
    ...packages,
  ]);
  writeFileSync(isFetched ? readyMarkerFile : failedMarkerFile, '');
  return isFetched ? prefix : undefined;
}

/** @returns {string} a Node that better-sqlite3 can run on */
export function findCompatibleNode() {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 12)) return process.execPath;

  const npmPrefix = join(cacheDirectory, 'node-24-npm');
  const npmNodePath = join(npmPrefix, 'node_modules', 'node', 'bin', isWindows ? 'node.exe' : 'node');
  if (existsSync(npmNodePath)) return npmNodePath;
  const prefix = ensureCondaEnvironment('node-24', ['nodejs=24']);
  if (prefix) return isWindows ? join(prefix, 'node.exe') : join(prefix, 'bin', 'node');

  console.error('Fetching Node 24 from npm (once)…');
  mkdirSync(npmPrefix, { recursive: true });
  // The package's install script is what fetches the binary, so newer npm versions must be told to allow it.
  writeFileSync(join(npmPrefix, 'package.json'), JSON.stringify({ private: true, allowScripts: { node: true } }));
  if (runNpm(['install', '--no-audit', '--no-fund', 'node@24'], npmPrefix) && existsSync(npmNodePath))
    return npmNodePath;
  return fail(`Stresslab needs Node 22.12 or later and could not fetch it. Install it from nodejs.org and try again.`);
}

/**
 * @param {boolean} retry see {@link ensureCondaEnvironment}
 * @returns {NodeJS.ProcessEnv} `STRESSLAB_LIBLSL` for the cached liblsl, or nothing if it is already set
 */
export function getLiblslEnvironment(retry) {
  const prefix = process.env.STRESSLAB_LIBLSL ? undefined : ensureCondaEnvironment('liblsl', ['liblsl'], retry);
  if (!prefix) return {};
  const library = process.platform === 'darwin' ? 'liblsl.dylib' : 'liblsl.so';
  return { STRESSLAB_LIBLSL: isWindows ? join(prefix, 'Library', 'bin', 'lsl.dll') : join(prefix, 'lib', library) };
}

/** @param {string} program @returns {void} */
export function prependToPath(program) {
  process.env.PATH = `${dirname(program)}${delimiter}${process.env.PATH ?? ''}`;
}

/** @param {string} message @returns {never} */
export function fail(message) {
  console.error(message);
  process.exit(1);
}
