// Packs electron-builder's unpacked Linux output with dpkg-deb. Its own deb target needs a download and a homepage.
import { chmodSync, cpSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { root } from '../checkout.js';
import { fail, isOnPath, runStep } from '../tools.js';

const INSTALL_DIRECTORY = '/opt/stresslab';
/** Electron's shared libraries. Since Ubuntu 24.04 and Debian 13, some of the package names end in t64. */
const DEPENDENCIES = [
  'libgtk-3-0t64 | libgtk-3-0',
  'libasound2t64 | libasound2',
  'libcups2t64 | libcups2',
  'libatspi2.0-0t64 | libatspi2.0-0',
  'libnss3',
  'libgbm1',
  'libudev1',
];
const DESKTOP_ENTRY = `[Desktop Entry]
Type=Application
Name=Stresslab
Exec=${INSTALL_DIRECTORY}/stresslab
Icon=stresslab
StartupWMClass=stresslab
Categories=Science;
`;

/** Writes `dist/stresslab-VERSION-linux-ARCHITECTURE.deb`. @returns {void} */
export function buildDebianPackage() {
  if (!isOnPath('dpkg-deb'))
    fail('dpkg-deb is not on the PATH. Install dpkg, or use the unpacked application in dist.');
  /** @type {unknown} */
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const { version, description } = /** @type {{ version: string, description: string }} */ (manifest);
  const architecture = execFileSync('dpkg', ['--print-architecture'], { encoding: 'utf8' }).trim();
  const unpackedName = process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`;
  const stagingDirectory = join(root, 'dist', 'debian');
  /** @param {string} path an absolute path after installation @returns {string} */
  const stagePath = (path) => {
    mkdirSync(dirname(join(stagingDirectory, path)), { recursive: true });
    return join(stagingDirectory, path);
  };

  rmSync(stagingDirectory, { recursive: true, force: true });
  cpSync(join(root, 'dist', unpackedName), stagePath(INSTALL_DIRECTORY), { recursive: true, verbatimSymlinks: true });
  cpSync(join(root, 'build/installer/icon.png'), stagePath('/usr/share/icons/hicolor/512x512/apps/stresslab.png'));
  writeFileSync(stagePath('/usr/share/applications/stresslab.desktop'), DESKTOP_ENTRY);
  // `stresslab` is the name of the command line.
  symlinkSync(`${INSTALL_DIRECTORY}/stresslab`, stagePath('/usr/bin/stresslab-desktop'));
  const control = {
    Package: 'stresslab',
    Version: version,
    Architecture: architecture,
    Section: 'science',
    Maintainer: 'The Stresslab authors',
    Depends: DEPENDENCIES.join(', '),
    Description: description,
  };
  const controlLines = Object.entries(control).map(([field, value]) => `${field}: ${value}\n`);
  writeFileSync(stagePath('/DEBIAN/control'), controlLines.join(''));
  // The builder's umask must not decide who can run the application.
  execFileSync('chmod', ['-R', 'u=rwX,go=rX', stagingDirectory]);
  // Ubuntu 24.04 denies unprivileged user namespaces, so Chromium's sandbox needs its setuid helper.
  chmodSync(stagePath(`${INSTALL_DIRECTORY}/chrome-sandbox`), 0o4755);

  const outputPath = join(root, 'dist', `stresslab-${version}-linux-${architecture}.deb`);
  if (!runStep('dpkg-deb', ['--root-owner-group', '-Zzstd', '-z9', '--build', stagingDirectory, outputPath]))
    fail(`dpkg-deb could not write ${outputPath}; its errors are above.`);
  rmSync(stagingDirectory, { recursive: true });
}
