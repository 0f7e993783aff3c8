import { setTimeout as sleep } from 'node:timers/promises';
import { PREFLIGHT_OVERRIDE, startPersistentEmulators } from '#test/support/crash-recovery.ts';
import { waitUntil } from '#test/support/processes.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { launchOnSmallDisk } from '#test/support/small-disk.ts';
import { startSender } from '#test/support/two-computers.ts';
import { createMaxRow, measureSeconds } from '../row.ts';

const measureSecondsUntil = (predicate: () => unknown, description: string) =>
  measureSeconds(() => waitUntil(predicate, description));

/** Injects each fault into one session, and measures the time until a client is notified. */
export async function measure() {
  const home = createTemporaryDirectory();
  using devices = await startPersistentEmulators(home, ['rda']);
  await using station = launchOnSmallDisk(home);
  const { state, call } = await station.connect();
  await waitUntil(() => state.devices[0]?.state === 'live', 'the amplifier');
  await call('devices.add', { kind: 'e4', emulator: { faults: { variant: 'silent' } } });
  const silentS = await measureSecondsUntil(() => state.devices[1]?.state === 'silent', 'the E4 to be called silent');
  for (const name of ['Late', 'Late markers']) await call('devices.add', { kind: 'lsl', settings: { name } });
  await call('session.start', { participant: 'P1', protocol: 'free', override: PREFLIGHT_OVERRIDE });

  using late = startSender('Late', 1, 100);
  const joinS = await measureSecondsUntil(() => state.devices[2]!.streams[0]?.recordedSamples, 'the late stream');
  devices.emulators[0]!.interrupt('dropout', 3);
  const dropoutS = await measureSecondsUntil(() => state.devices[0]!.state === 'silent', 'the dropout');
  await sleep(2000);
  station.fillDisk();
  const diskS = await measureSecondsUntil(() => state.alarms.disk, 'the alarm');
  station.freeDisk();
  await waitUntil(() => !state.alarms.disk, 'the disk to take samples again');
  late.sender.kill('SIGKILL');
  await call('session.act', { action: { type: 'advance' }, timeS: await call('clock.now', {}), entry: 1 });
  const stopS = await measureSecondsUntil(() => state.savedSession, 'the end');
  return [
    createMaxRow('An E4 that connects but sends nothing is called silent', silentS, 's', 5),
    createMaxRow('A late LSL stream is recorded, from the start of its program', joinS, 's', 5),
    createMaxRow('A dropout raises an alarm', dropoutS, 's', 2),
    createMaxRow('A full disk raises an alarm', diskS, 's', 1),
    createMaxRow('A session with an empty and an unreachable stream is saved', stopS, 's', 3),
  ];
}
