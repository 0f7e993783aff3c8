import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import type { Interruption } from '#core/api/devices.ts';
import type { Role } from '#core/signal/stream.ts';
import { computeMean } from '#core/base/statistics.ts';
import { DEVICES } from '#main/acquisition/devices/registry.ts';
import { startDeviceStation } from '#test/support/devices.ts';

const DROPOUT_S = 1.7;
const computeMaxMagnitude = (values: number[]) =>
  values.reduce((maximum, value) => Math.max(maximum, Math.abs(value) || 0), 0);
/** What the synthetic participant gives in physical units: a measure of a channel, and its bounds. */
const PLAUSIBLE: Partial<Record<Role, [(values: number[]) => number, number, number]>> = {
  eda: [computeMean, 1.5, 3],
  ecg: [computeMaxMagnitude, 0.8, 1.2],
  eeg: [computeMaxMagnitude, 10, 400],
  temperature: [computeMean, 28, 37],
  acceleration: [computeMaxMagnitude, 0.08, 1.1],
};
const CASES = [
  ...DEVICES.map((device) => ({ device, title: device.name, variant: undefined as string | undefined })),
  ...[
    ['egi', 'NA300'],
    ['egi', 'run by Net Station'],
    ['cyton', 'Daisy'],
    ['rda', '16 bits'],
    ['e4', 'decimal commas'],
    ['respiban-tcp', 'converted'],
  ].map(([id, variant]) => ({
    device: DEVICES.find((device) => device.id === id)!,
    title: `${id!}, ${variant!}`,
    variant,
  })),
].map((testCase, index) => ({ ...testCase, index }));

let recording: Awaited<ReturnType<Awaited<ReturnType<typeof startDeviceStation>>['record']>>;
let names: string[];
const interruptionTimesS = {} as Record<Interruption | 'back', number>;

// One session serves every device, since the faults take real time.
beforeAll(async () => {
  await using bench = await startDeviceStation();
  const { state, call } = bench;
  for (const { device, variant } of CASES) {
    const splitBytes = device.defaultStreams.some(({ channels }) => channels.length > 100) ? 4099 : 53;
    await call('devices.add', {
      kind: device.id,
      emulator: { faults: { variant, splitBytes, driftPpm: 100, offsetS: 1.2 } },
    });
  }
  names = state.devices.map(({ name }) => name);
  const interrupt = async (kind: Interruption, forS: number, thenS: number) => {
    interruptionTimesS[kind] = await call('clock.now', {});
    for (const { id } of state.devices) await call('devices.interrupt', { id, kind, forS });
    await sleep(1000 * (forS + thenS));
  };
  recording = await bench.record(async () => {
    await sleep(1500);
    await interrupt('stall', 1, 2);
    await interrupt('dropout', DROPOUT_S, 3.5);
    await interrupt('disconnect', 0.5, 3);
    await bench.waitUntilLive();
    interruptionTimesS.back = await call('clock.now', {});
    await sleep(2000);
  });
}, 120_000);

describe.for(CASES)(
  '$title, through its emulator with split packets and a drifting clock',
  ({ device, variant, index }) => {
    const getRegularStreams = () =>
      recording.streams.filter((stream) => stream.device === names[index] && stream.rateHz > 0);
    const findGapsS = (stream: (typeof recording.streams)[number], fromS: number, toS: number) => {
      const { timesS } = recording.readSamples(stream);
      const stepsS = timesS.flatMap((timeS, index) =>
        timeS > fromS && timeS < toS && index > 0 ? timeS - timesS[index - 1]! : [],
      );
      expect(Math.min(...stepsS)).toBeGreaterThan(0);
      return stepsS.filter((stepS) => stepS > 1.5 / stream.rateHz + 0.01);
    };

    test('delivers its default streams in physical units', () => {
      const layouts = getRegularStreams().map(({ name, rateHz, channels }) => ({ name, rateHz, channels }));
      expect(layouts).toHaveLength(device.defaultStreams.length);
      for (const { name, rateHz, channels } of variant ? [] : device.defaultStreams)
        expect(layouts).toContainEqual({ name, rateHz, channels });
      for (const stream of getRegularStreams()) {
        for (const channel of [0, 1, 2, 3, 4, stream.channels.length - 2]) {
          const [measure, minimum, maximum] = PLAUSIBLE[stream.channels[channel]?.role ?? 'other'] ?? [];
          const value = measure?.(recording.readSamples(stream).column(channel) as number[]);
          if (value !== undefined)
            expect(value, `${stream.name} ${channel}`).toSatisfy(
              (measured: number) => measured > minimum! && measured < maximum!,
            );
        }
      }
    });

    test('loses no sample in a stall', ({ skip }) => {
      skip(device.defaultStreams.length === 0, 'this device sends no samples');
      for (const stream of getRegularStreams()) {
        expect(findGapsS(stream, recording.startS, interruptionTimesS.dropout), stream.name).toEqual([]);
      }
    });

    test('shows a dropout as one gap of its length', ({ skip }) => {
      skip(device.defaultStreams.length === 0, 'this device sends no samples');
      for (const stream of getRegularStreams()) {
        const gapsS = findGapsS(stream, interruptionTimesS.dropout, interruptionTimesS.disconnect - 1);
        expect(gapsS, stream.name).toHaveLength(1);
        // Whole bursts are lost, and the slowest signals have the longest.
        expect(Math.abs(gapsS[0]! - DROPOUT_S), stream.name).toBeLessThan(0.65 + 4 / stream.rateHz);
      }
    });

    test('reconnects into the same streams', () => {
      const streams = recording.streams.filter((stream) => stream.device === names[index]);
      expect(new Set(streams.map(({ name }) => name)).size).toBe(streams.length);
      expect(Math.max(...streams.map(({ lastS }) => lastS || 0))).toBeGreaterThan(interruptionTimesS.back);
      for (const { lastS } of getRegularStreams()) expect(lastS).toBeGreaterThan(interruptionTimesS.back);
    });
  },
);

test.for([
  ['Net Amps', 'DIN 1'],
  ['Net Amps 2', 'DIN 1'],
  ['BrainVision', 'Stimulus/S  1'],
  ['BioSemi', 'Trigger 5'],
])('%s records "%s" once a second', ([name, text]) => {
  const { timesS, column } = recording.readSamples(
    recording.streams.find((stream) => stream.device === name && stream.name === 'Markers')!,
  );
  expect(new Set(column(0))).toEqual(new Set([text]));
  expect(timesS[1]! - timesS[0]!).toBeCloseTo(1, 1);
});

test('joining Net Station adopts its rate and the matching filter delay', () => {
  const joined = recording.streams.find(({ device, name }) => device === 'Net Amps 3' && name === 'EEG');
  expect(joined).toMatchObject({ rateHz: 250, origin: { filter_delay_removed_s: '0.112' } });
});
