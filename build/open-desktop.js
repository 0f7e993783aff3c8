import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { root } from './checkout.js';
import { downloadElectron, findElectron } from './electron.js';

/** The desktop shell prints this once the console has loaded. */
const READY_LINE = 'Stresslab is open.';
/** Chromium's messages when it may neither create a user namespace, as on Ubuntu 24.04, nor use its setuid helper. */
const SANDBOX_ERROR = /SUID sandbox helper|No usable sandbox/;

/** @returns {string[]} */
function getChromiumSwitches() {
  if (process.platform !== 'linux') return [];
  return [
    // Avoids the shell's relaunch on Wayland, which would detach it from this terminal.
    ...(process.env.DISPLAY ? ['--ozone-platform=x11'] : []),
    // Chromium refuses to start as root with its sandbox on.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
}

/** @param {string} executable @param {string} output @returns {string} */
function describeStartFailure(executable, output) {
  if (!SANDBOX_ERROR.test(output)) return `Electron stopped before showing a window:\n${output.trim()}`;
  const helperPath = join(dirname(executable), 'chrome-sandbox');
  return [
    "This system does not allow Chromium's sandbox to start from a checkout. Install the .deb, or run this once:",
    `  sudo chown root:root '${helperPath}' && sudo chmod 4755 '${helperPath}'`,
  ].join('\n');
}

/**
 * Runs the desktop application until it exits.
 * @param {string} node
 * @param {string[]} args for the application
 * @returns {Promise<string | undefined>} the error message, if it never showed the console
 */
export async function openDesktop(node, args) {
  const executable = findElectron() ?? downloadElectron(node);
  if (!executable) return 'Electron could not be downloaded. To use one that you have, set STRESSLAB_ELECTRON.';

  // Editors built on Electron set this in their terminals, and it would start Electron as plain Node.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const desktop = spawn(executable, [root, ...getChromiumSwitches(), ...args], {
    env,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  process.on('SIGTERM', () => desktop.kill());
  let output = '';
  let isOpen = false;
  for (const stream of [desktop.stdout, desktop.stderr]) {
    stream.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
      if (isOpen) {
        process.stderr.write(text);
        return;
      }
      output += text;
      isOpen = output.includes(READY_LINE);
      if (isOpen) console.log(READY_LINE);
    });
  }
  try {
    await once(desktop, 'exit');
  } catch (error) {
    return `Electron could not start from ${executable} (${String(error)}).`;
  }
  // A second instance exits with 0 after raising the first one.
  if (desktop.exitCode !== 0 && !output.includes(READY_LINE)) return describeStartFailure(executable, output);
  process.exitCode = desktop.exitCode ?? 1;
  return undefined;
}
