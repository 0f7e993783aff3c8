import { describe, expect, test } from 'vitest';
import { eegSpectra, mastoidEegSpectra } from '#core/features/eeg/spectra.ts';
import { SITES } from '#core/signal/eeg/montage.ts';
import { createRegularTimes, type Channel } from '#core/signal/stream.ts';
import expected from '#test/fixtures/recordings.json' with { type: 'json' };
import { openDataFile } from '#test/support/beats.ts';
import { skipUnlessData } from '#test/support/data.ts';
import { EEG_STREAM, computeFeatureWindows, createSpan } from '#test/support/live-estimation.ts';
import { expectClose } from '#test/support/signals.ts';

const createEegChannel = (label: string): Channel => ({ label, unit: 'µV', role: 'eeg' });

describe.for([128, 250, 500, 1024])('mastoid-referenced spectra at %i Hz', (rateHz) => {
  const stream = { ...EEG_STREAM, rateHz, channels: [...SITES, 'M1', 'M2'].map(createEegChannel) };
  const secondChunks = Array.from({ length: 30 }, (_, second) => {
    const timesS = createRegularTimes(0, rateHz, second * rateHz, rateHz);
    const values = [...timesS].flatMap((timeS) => {
      const computeSine = (hertz: number) => Math.sin(2 * Math.PI * hertz * timeS);
      const common = 30 * computeSine(11) + 5000;
      return [
        ...SITES.map((_, site) => common + 10 * computeSine(10) + site * (computeSine(50) + computeSine(60))),
        common,
        common,
      ];
    });
    return { streamId: 0, timesS, values: Float64Array.from(values) };
  });
  const [window] = computeFeatureWindows(mastoidEegSpectra, {
    streams: [stream],
    spans: [createSpan('rest', 28, 30)],
    readChunks: () => secondChunks,
  });
  const getPower = (name: string) =>
    10 ** (window!.row as Float32Array)[mastoidEegSpectra.names!.indexOf(`log_power_${name}`)]!;

  test('a 10 µV alpha wave has a power of 50 µV²', () => {
    expect(getPower('alpha_Pz')).toBeCloseTo(50, -0.5);
  });

  test('mains interference adds no gamma power', () => {
    expect(getPower('gamma_Pz')).toBeLessThan(0.01);
  });
});

test('band powers match MNE within 5%', (context) => {
  skipUnlessData(context);
  const track = openDataFile('eegmat/Subject06_1.edf').tracks[0]!;
  const chunks = Array.from({ length: 60 }, (_, second) => ({
    streamId: 0,
    timesS: createRegularTimes(0, 500, 500 * second, 500),
    values: track.read(500 * second, 500),
  }));
  const [window] = computeFeatureWindows(eegSpectra, {
    streams: [{ ...track.stream, id: 0 }],
    spans: [createSpan('rest', 58, 60)],
    readChunks: () => chunks,
  });
  const actual = Object.keys(expected.logPowers).map(
    (name) => (window!.row as Float32Array)[eegSpectra.names!.indexOf(name)]!,
  );
  expectClose(actual, Object.values(expected.logPowers), Math.log10(1.05));
});
