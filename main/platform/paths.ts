import envPaths from 'env-paths';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** Searches upwards for package.json, since this module's depth differs between the sources and the bundle. */
function findRoot(directory: string): string {
  return existsSync(join(directory, 'package.json')) ? directory : findRoot(dirname(directory));
}

const root = findRoot(import.meta.dirname);
const buildDirectory = join(root, 'out');

export const paths = {
  packageJson: join(root, 'package.json'),
  protocols: join(root, 'protocols'),
  recipes: join(root, 'recipes'),
  models: join(root, 'models'),
  kernels: join(buildDirectory, 'kernels.wasm'),
  screens: join(buildDirectory, 'renderer'),
  preload: join(buildDirectory, 'preload', 'index.cjs'),
  getProcessEntry: (name: string): string => join(buildDirectory, 'main', `${name}.js`),
  /** Holds the station's settings, and rehearsals recorded without a study. */
  home: process.env.STRESSLAB_HOME ?? envPaths('stresslab', { suffix: '' }).data,
};

export const LIBLSL_FILE =
  process.platform === 'win32' ? 'lsl.dll' : process.platform === 'darwin' ? 'liblsl.dylib' : 'liblsl.so';

/** Resolves a path that the user typed or pasted: strips enclosing quotes and expands a leading `~`. */
export function resolveUserPath(text: string): string {
  return resolve(text.replace(/^"(.*)"$/, '$1').replace(/^~(?=$|[\\/])/, () => homedir()));
}
