import { setTimeout as sleep } from 'node:timers/promises';
import { ProtocolRepository } from '#main/station/study/protocol-repository.ts';
import { Study } from '#main/station/study/database/study.ts';
import { runCli } from '#test/support/cli.ts';
import { connectClient } from '#test/support/client.ts';
import { launchDesktop } from '#test/support/desktop.ts';
import { PREFLIGHT_OVERRIDE } from '#test/support/crash-recovery.ts';
import { waitUntil } from '#test/support/processes.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { createFormulaSource, storeSession, createStreamInfo } from '#test/support/stored-session.ts';
import { startSender } from '#test/support/two-computers.ts';
import { launchFullHdDesktop, measureLaunchS } from '../desktop.ts';
import { measureFrames } from '../frames.ts';
import { createMinRow, createMaxRow, createInfoRow, measureSeconds } from '../row.ts';

/** Noise over LSL, recorded with the console open at 1920 × 1080 and every trace shown. */
async function measureWideStream() {
  using cleanup = new DisposableStack();
  cleanup.use(startSender('Wide', 256, 2000));
  await using desktop = await launchFullHdDesktop(createTemporaryDirectory());
  const { page } = desktop;
  const { state, call, socket } = await connectClient(page.url());
  const assignments = [{ stream: 'Wide', role: 'eeg' as const, unit: 'µV' }];
  await call('devices.add', { kind: 'lsl', settings: { name: 'Wide', montage: 'HydroCel 128' }, assignments });
  await waitUntil(() => state.devices[0]?.state === 'live', 'the stream');
  await sleep(4500);
  const checkS = await measureSeconds(() => call('recording.signalCheck', {}));
  await call('session.start', { participant: 'P1', protocol: 'free', override: PREFLIGHT_OVERRIDE });
  socket.pause();
  await sleep(3000);
  const { fps, ageMs } = await measureFrames(page, 10_000);
  socket.resume();
  await call('session.act', { action: { type: 'advance' }, timeS: await call('clock.now', {}), entry: 1 });
  const { lostSamples } = await waitUntil(() => state.savedSession, 'the end');
  const name = '256 channels at 2 kHz, live';
  return [
    createMaxRow(`${name}: samples lost`, lostSamples, 'samples', 0),
    createMinRow(`${name}: frame rate`, fps, 'fps', 55),
    createMaxRow(`${name}: age of the newest sample, 99th percentile`, ageMs, 'ms', 100),
    createMaxRow(`${name}: one signal check`, checkS, 's', 0.5),
  ];
}

/** Each is a minute of pulse under the classic TSST, with 200 entries in its log. */
async function measureManySessions(count: number) {
  const study = new Study(createTemporaryDirectory());
  const protocol = new ProtocolRepository(undefined).getProtocol('tsst-classic');
  const sources = [createFormulaSource(createStreamInfo('Pulse', 64, [['BVP', 'a.u.', 'ppg']]), Math.sin)];
  const events = Array.from({ length: 200 }, (_, index) => ({
    type: 'note' as const,
    timeS: index / 4,
    text: 'Quiet',
  }));
  for (let index = 0; index < count; index++)
    storeSession(study, { participant: `P${index}`, durationS: 60, sources, events, protocol });
  study.close();

  const verifyS = await measureSeconds(() => runCli('verify', '--study', study.directory));
  await using desktop = await launchDesktop({ studyDirectory: study.directory });
  const { page } = desktop;
  const launchS = await measureLaunchS(desktop);
  const peopleS = await measureSeconds(async () => {
    await page.getByRole('button', { name: 'People' }).click();
    await page.getByRole('rowheader', { name: 'P0', exact: true }).waitFor();
  });
  return [
    createMaxRow(`${count} sessions: launch to a usable console`, launchS, 's', 2),
    createMaxRow(`${count} sessions: open People`, peopleS, 's', 1),
    createInfoRow(`${count} sessions: verify`, verifyS, 's'),
  ];
}

export async function measure() {
  return [...(await measureWideStream()), ...(await measureManySessions(30)), ...(await measureManySessions(300))];
}
