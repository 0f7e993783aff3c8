import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { computeSum } from '#core/base/statistics.ts';
import { ELECTRON } from '#test/support/desktop.ts';
import { PREFLIGHT_OVERRIDE } from '#test/support/crash-recovery.ts';
import {
  getCpuSeconds,
  getProcessTree,
  launchStation,
  getMemoryMegabytes,
  waitUntil,
} from '#test/support/processes.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { getSenderOptions, startSender } from '#test/support/two-computers.ts';
import { createMaxRow, createInfoRow } from '../row.ts';

/** Returns each process's CPU use over the next `seconds`, as a percentage of one core. */
async function measureCpuPercents(pids: number[], seconds: number) {
  const before = pids.map(getCpuSeconds);
  await sleep(1000 * seconds);
  return pids.map((pid, index) => (100 * (getCpuSeconds(pid) - before[index]!)) / seconds);
}

/** The recorder and the peer take the same stream at the same time, both on Electron's runtime. */
async function measureFastStream() {
  using cleanup = new DisposableStack();
  cleanup.use(startSender('Fast', 128, 16_000));
  const options = getSenderOptions();
  const peer = spawn(ELECTRON!, ['--import', 'tsx', 'bench/peers/pull.ts', 'Fast'], {
    ...options,
    env: { ...options.env, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  cleanup.defer(() => void peer.kill());
  await once(peer.stdout, 'data');
  await using station = launchStation(
    createTemporaryDirectory(),
    ['--study', createTemporaryDirectory()],
    [],
    ELECTRON,
  );
  const { state, call, socket } = await station.connect();
  await call('devices.add', { kind: 'lsl', settings: { name: 'Fast' } });
  await waitUntil(() => state.devices[0]?.state === 'live', 'the stream');
  await call('session.start', { participant: 'P1', protocol: 'free', override: PREFLIGHT_OVERRIDE });
  socket.pause();
  const pids = [station.getProcessId('acquisition'), peer.pid!];
  // V8 is still compiling both programs for about a minute, which is a small part of a recording.
  const [earlyRecorder, earlyPulling] = await measureCpuPercents(pids, 60);
  const [recorder, pulling] = await measureCpuPercents(pids, 60);
  const name = '128 channels at 16 kHz: recorder, against a loop that only pulls';
  socket.resume();
  await call('session.act', { action: { type: 'advance' }, timeS: await call('clock.now', {}), entry: 1 });
  const { report } = await waitUntil(() => state.closed?.check, 'the read-back');
  const { lostSamples, firstS, lastS } = report.streams[0]!;
  const uncoveredS = Math.max(0, firstS!) + Math.max(0, report.durationS - lastS!);
  return [
    createMaxRow('128 channels at 16 kHz: samples lost', lostSamples + Math.floor(16_000 * uncoveredS), 'samples', 0),
    { ...createInfoRow(`${name}, first minute`, earlyRecorder!, '% of a core'), peer: earlyPulling! },
    createMaxRow(`${name}, second minute`, recorder!, '% of a core', 2 * pulling!, pulling),
  ];
}

/** A rehearsal through the real drivers, past its baseline so that the EEG models estimate, with a console's feed. */
async function measureStandardRig() {
  await using station = launchStation(
    createTemporaryDirectory(),
    ['--study', createTemporaryDirectory()],
    [],
    ELECTRON,
  );
  const { state, call, messages } = await station.connect();
  await call('session.rehearse', { protocol: 'free' });
  const mark = async (label: 'baseline' | 'stress') =>
    call('session.act', { action: { type: 'mark', label }, timeS: await call('clock.now', {}), entry: 1 });
  await mark('baseline');
  await sleep(30_000);
  await mark('stress');
  await sleep(5000);
  const processes = getProcessTree(station.pid).filter(({ name }) => name !== 'emulation');
  const pids = processes.map(({ pid }) => pid);
  const previousMessageCount = messages.length;
  const percents = await measureCpuPercents(pids, 30);
  const megabytes = computeSum(pids.map((pid) => getMemoryMegabytes(pid)));
  const hasEstimated = messages
    .slice(previousMessageCount)
    .some((message) => message.type === 'estimates' && message.estimates.some((estimate) => 'stageMs' in estimate));
  if (!hasEstimated || !state.session) throw new Error('No estimates were made while measuring.');
  console.error(
    processes
      .map(
        ({ name, pid }, index) => `${name}: ${percents[index]!.toFixed(1)}%, ${getMemoryMegabytes(pid).toFixed(0)} MB`,
      )
      .join('; '),
  );
  return [
    createMaxRow(
      'Standard rig with estimates: station, recorder and estimator',
      computeSum(percents),
      '% of a core',
      5,
    ),
    createMaxRow('Standard rig with estimates: memory', megabytes, 'MB', 300),
  ];
}

export async function measure() {
  return [...(await measureFastStream()), ...(await measureStandardRig())];
}
