// Builds the installer for the current platform into `dist`.
import { copyFileSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { root } from '../checkout.js';
import { fail, getLiblslEnvironment, runNpm } from '../tools.js';
import { buildDebianPackage } from './debian-package.js';

// Downloaded on demand, because it is larger than all other development dependencies together.
const BUILDER = 'electron-builder@26.18.1';
/** liblsl and the runtime libraries that conda-forge links it against, by the names that the dynamic loader uses. */
const LIBRARY_NAME_PATTERN =
  /^(liblsl\.(so|dylib)|lib(pugixml|stdc\+\+|gcc_s)\.so\.\d+|lib(pugixml|c\+\+(abi)?)\.\d+\.dylib|(lsl|pugixml|msvcp\w+|vcruntime\w+)\.dll)$/i;

/** @param {string[]} args for electron-builder @returns {void} */
export function makeInstaller(args) {
  const library =
    process.env.STRESSLAB_LIBLSL ??
    getLiblslEnvironment(true).STRESSLAB_LIBLSL ??
    fail('An installer must carry liblsl. Install micromamba and try again.');
  const outputDirectory = join(root, 'out', 'liblsl');
  rmSync(outputDirectory, { recursive: true, force: true });
  mkdirSync(outputDirectory);
  for (const name of readdirSync(dirname(library)).filter((fileName) => LIBRARY_NAME_PATTERN.test(fileName))) {
    copyFileSync(join(dirname(library), name), join(outputDirectory, name));
  }
  const command = [
    'exec',
    '--yes',
    '--',
    BUILDER,
    '--config',
    'build/installer/electron-builder.json',
    '--publish',
    'never',
    ...args,
  ];
  if (!runNpm(command, root)) fail('The installer could not be made; the errors are above.');
  if (process.platform === 'linux') buildDebianPackage();
}
