import { app } from 'electron';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { log, startLog } from '#main/platform/log.ts';
import { paths } from '#main/platform/paths.ts';
import { DesktopShell } from './shell.ts';

/** Wayland lets no program position or focus its windows, which the participant's window needs. XWayland does. */
function shouldRelaunchOnX11(): boolean {
  const isUserChoice = process.argv.some((argument) => argument.startsWith('--ozone-platform'));
  return app.commandLine.getSwitchValue('ozone-platform') === 'wayland' && !!process.env.DISPLAY && !isUserChoice;
}

function getStudyArgument(): string | undefined {
  // Not strict, because Chromium's switches are in the same list.
  const { study } = parseArgs({ args: process.argv, options: { study: { type: 'string' } }, strict: false }).values;
  return typeof study === 'string' ? study : undefined;
}

startLog('desktop');
// Unlike Node, Electron does not turn these into uncaught exceptions.
process.on('unhandledRejection', (error) => log.error('process.unhandledRejection', { error }));
// The single-instance lock is in this directory, so each STRESSLAB_HOME has its own.
app.setPath('userData', join(paths.home, 'desktop'));

if (shouldRelaunchOnX11()) {
  // Electron selects the platform before this module runs, so appendSwitch has no effect on it.
  app.relaunch({ args: [...process.argv.slice(1), '--ozone-platform=x11'] });
  app.exit();
} else if (app.requestSingleInstanceLock()) {
  // The windows connect only to the station, so no other host name resolves and no proxy is detected.
  app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND, EXCLUDE 127.0.0.1');
  app.commandLine.appendSwitch('no-proxy-server');
  // A top-level await would deadlock: Electron becomes ready only after the entry module has been evaluated.
  void app.whenReady().then(() => new DesktopShell(getStudyArgument()));
} else {
  app.exit();
}
