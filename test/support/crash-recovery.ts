import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { XdfReader } from '#core/formats/xdf/reader.ts';
import { createSeededRandom } from '#core/base/random.ts';
import type { SignalSource } from '#core/simulation/source.ts';
import { DEVICES } from '#main/acquisition/devices/registry.ts';
import { Emulator } from '#main/acquisition/emulation/emulator.ts';
import { monotonicClock } from '#main/platform/clock.ts';
import { createFileSource } from '#main/platform/files.ts';
import { runCli } from './cli.ts';
import { launchStation, waitUntil } from './processes.ts';
import { createTemporaryDirectory } from './temporary-directories.ts';

export const PREFLIGHT_OVERRIDE = { by: 'test', reason: 'CPU load can distort the measured rates.' };

/** Starts emulators that outlive the station, and saves them as its devices. Each sample's value is its send time. */
export async function startPersistentEmulators(homeDirectory: string, kinds: string[]) {
  const startS = monotonicClock.nowS();
  const getElapsedS = () => monotonicClock.nowS() - startS;
  const sentS = new Map<string, number[]>();
  const source: SignalSource = {
    streams: [],
    open: ({ name, channels }) => {
      const times = sentS.get(name) ?? [];
      sentS.set(name, times);
      return (count) => {
        const values = new Float32Array(count * channels.length);
        if (count === 0) return values;
        const sendTimeS = getElapsedS();
        times.push(sendTimeS);
        return values.fill(sendTimeS);
      };
    },
  };
  const emulators = kinds.map(() => new Emulator(source));
  const devices = await Promise.all(
    kinds.map(async (kind, index) => ({
      kind,
      settings: await DEVICES.find(({ id }) => id === kind)!.emulate(emulators[index]!),
    })),
  );
  writeFileSync(join(homeDirectory, 'settings.json'), JSON.stringify({ devices }));
  return {
    nowS: getElapsedS,
    sentS,
    emulators,
    [Symbol.dispose]: () => emulators.forEach((emulator) => emulator.close()),
  };
}

export function readEvents(reader: XdfReader) {
  const streams = reader.streams.filter(({ name }) => name === 'Events');
  return [...reader.readChunks(streams)].flatMap(({ values }) => (values as string[]).map((text) => JSON.parse(text)));
}

/**
 * Kills a station `count` times, during start-up, recording or stopping. Each launch resumes the interrupted session.
 * Data loss is measured from the send time of the first missing sample to the kill.
 */
export async function killRepeatedly(count: number, seed: number) {
  const random = createSeededRandom(seed);
  const homeDirectory = createTemporaryDirectory();
  const studyDirectory = createTemporaryDirectory();
  using devices = await startPersistentEmulators(homeDirectory, ['rda', 'e4']);
  const acknowledged: string[] = [];
  const lossesS: number[] = [];
  const killStages = random.shuffle(
    Array.from(
      { length: count },
      (_, killIndex) => ['recording', 'stopping', 'recording', 'launching', 'recording'][killIndex % 5],
    ),
  );
  let resumed = 0;

  for (const [killIndex, killStage] of killStages.entries()) {
    await using station = launchStation(homeDirectory, ['--study', studyDirectory]);
    if (killStage === 'launching') {
      await sleep(700 * random.nextUniform());
      continue;
    }
    const { state, call, socket } = await station.connect();
    await waitUntil(
      () => state.devices.length === 2 && state.devices.every((device) => device.state === 'live'),
      'the devices',
    );
    resumed += Number(state.interrupted !== null);
    if (state.interrupted) await call('recording.resume', {});
    else await call('session.start', { participant: 'P1', protocol: 'free', override: PREFLIGHT_OVERRIDE });
    const file = state.recordingFile!;
    const recordingFromS = devices.nowS();

    const sendAction = (id: number, action: object) =>
      socket.send(
        JSON.stringify({ id, name: 'session.act', input: { action, timeS: monotonicClock.nowS(), entry: 1 } }),
      );
    socket.on('message', (data: Buffer, isBinary) => {
      const { type, id, error } = isBinary ? { type: 'frame', id: 0, error: undefined } : JSON.parse(data.toString());
      if (type === 'reply' && id < 0 && error === undefined) acknowledged.push(`${killIndex} ${-id}`);
    });
    let noteCount = 0;
    const noteTimer = setInterval(() => {
      noteCount++;
      sendAction(-noteCount, { type: 'note', text: `${killIndex} ${noteCount}` });
    }, 15);
    await sleep(1200 * random.nextUniform());
    const killTimeS = devices.nowS();
    if (killStage === 'stopping') {
      sendAction(0, { type: 'advance' });
      await sleep(1000 * random.nextUniform() ** 2);
    }
    await station.kill(random.nextUniform() < 0.75);
    clearInterval(noteTimer);

    const reader = new XdfReader(createFileSource(file));
    // The accelerometer's resolution is too low to encode a send time.
    const timedStreams = reader.streams.filter(({ name }) => name !== 'ACC' && devices.sentS.has(name));
    const streamLossesS = timedStreams.map((stream) => {
      const newest = [...reader.readChunks([stream], stream.lastS - 1)].at(-1)?.values.at(-stream.channels.length) ?? 0;
      const missingS = devices.sentS
        .get(stream.name)!
        .find((timeS) => timeS > Math.max(recordingFromS, Number(newest) + 0.002));
      return Math.max(0, killTimeS - (missingS ?? Infinity));
    });
    if (timedStreams.length < 4)
      throw new Error(`Expected at least 4 streams in "${file}", but found ${timedStreams.length}.`);
    lossesS.push(Math.max(...streamLossesS));
  }

  const verification = await runCli('verify', '--study', studyDirectory);
  const files = readdirSync(studyDirectory, { recursive: true, encoding: 'utf8' }).filter((name) =>
    name.endsWith('.xdf'),
  );
  const stored = files
    .flatMap((name) => readEvents(new XdfReader(createFileSource(join(studyDirectory, name)))))
    .flatMap(({ text }) => text ?? []);
  const unique = new Set(stored);
  const lostEvents = acknowledged.filter((text) => !unique.has(text));
  return {
    lossesS,
    resumed,
    acknowledged: acknowledged.length,
    lostEvents,
    duplicateEventCount: stored.length - unique.size,
    verification,
  };
}
