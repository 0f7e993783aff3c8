import { describe, expect, test } from 'vitest';
import { openRecordingFile } from '#core/formats/registry.ts';
import { createSeededRandom } from '#core/base/random.ts';
import { compareBySeverity } from '#core/quality/eeg-check.ts';
import { locateElectrodes } from '#core/quality/electrodes.ts';
import { getBadChannels, checkBodyStream, checkEegStream } from '#core/quality/signal-check.ts';
import { HYDROCEL_CHANNELS } from '#core/signal/eeg/montage.ts';
import { createRegularTimes } from '#core/signal/stream.ts';
import { E4_SIGNALS } from '#core/codecs/e4.ts';
import { createFileSource } from '#main/platform/files.ts';
import { compileKernels } from '#main/platform/kernels.ts';
import { getDataPath, skipUnlessData } from '#test/support/data.ts';
import { EEG_STREAM } from '#test/support/eeg-stream.ts';

describe('the signal check', () => {
  test('finds each kind of bad electrode among 128, worst first, under a large offset', () => {
    const random = createSeededRandom(1);
    const values = new Float32Array(2000 * 128);
    for (let sample = 0; sample < 2000; sample++) {
      const row = values.subarray(128 * sample, 128 * (sample + 1));
      const alpha = 12 * Math.sin((2 * Math.PI * 10 * sample) / 500);
      row.forEach((_, channel) => (row[channel] = 5000 + alpha + 5 * random.nextNormal()));
      row[9] = 0;
      row[19] = Math.min(row[19]!, 5005);
      row[30] = row[29]! + 300 + 0.2 * random.nextNormal();
      row[39]! += 200 * random.nextNormal();
      row[49]! += 80 * Math.sin((2 * Math.PI * 60 * sample) / 500);
    }
    const chunks = [{ timesS: createRegularTimes(0, 500, 0, 2000), values }];
    const before = values.slice();
    const check = checkEegStream(
      EEG_STREAM,
      chunks,
      new Map([
        ['E1', true],
        ['E40', false],
      ]),
    )!;
    const faulty = check.electrodes.toSorted(compareBySeverity).filter(({ fault }) => fault);
    expect(faulty.map(({ fault }) => fault)).toEqual(['flat', 'clipped', 'bridged', 'bridged', 'noisy', 'mains']);
    expect(check.electrodes[29]!.bridgedTo).toEqual(['E31']);
    expect(check.electrodes[49]!.mainsMicrovolts).toBeCloseTo(80 / Math.SQRT2, 0);
    const { spectrumDb } = check.electrodes[0]!;
    expect(spectrumDb.indexOf(Math.max(...spectrumDb)) + 1).toBe(10);
    expect(getBadChannels(check).map(({ label }) => label)).toEqual(['E1', 'E10', 'E20', 'E30', 'E31']);
    expect(values).toEqual(before);
  });

  test('agrees with MNE and the ECG on a real recording', (context) => {
    skipUnlessData(context);
    const track = openRecordingFile(createFileSource(getDataPath('eegmat/Subject00_1.edf'))).tracks[0]!;
    const chunks = [{ timesS: createRegularTimes(0, 500, 0, 7500), values: track.read(10_000, 7500) }];
    const { electrodes } = checkEegStream(track.stream, chunks, undefined)!;
    // As mne.preprocessing.compute_bridged_electrodes gives for this file.
    expect(electrodes.filter(({ fault }) => fault)).toMatchObject([
      { label: 'EEG F4', bridgedTo: ['EEG Fz'] },
      { label: 'EEG Fz' },
    ]);
    expect(electrodes.filter(({ position }) => position)).toHaveLength(19);
    expect(checkBodyStream(track.stream, chunks, compileKernels())).toMatchObject([
      { level: 'good', finding: expect.stringMatching(/^[6-8]\d beats/) },
    ]);
  });

  test('locates electrodes as the cap makers do', () => {
    const hydrocel = locateElectrodes(HYDROCEL_CHANNELS);
    // E22 is Fp1 and E83 is O2. BioSemi's C17 is Fpz, and its A23 is Oz.
    expect([hydrocel[21]!.map(Math.sign), hydrocel[82]!.map(Math.sign)]).toEqual([
      [-1, 1],
      [1, -1],
    ]);
    const labels = ['A', 'B', 'C', 'D'].flatMap((bank) =>
      Array.from({ length: 32 }, (_, index) => `${bank}${index + 1}`),
    );
    const biosemi = locateElectrodes(labels.map((label) => ({ label, unit: 'µV', role: 'eeg' })));
    expect([biosemi[labels.indexOf('C17')], biosemi[labels.indexOf('A23')]]).toEqual([
      [0, 80],
      [0, -80],
    ]);
  });

  test.for([
    ['EDA', 2, /good contact/],
    ['EDA', 0.001, /no contact/],
    ['BVP', 0, /No beats/],
    ['TEMP', 19, /not skin/],
  ] as const)('%s at a steady %f', ([signal, value, finding]) => {
    const { stream } = E4_SIGNALS[signal];
    const timesS = createRegularTimes(0, stream.rateHz, 0, 15 * stream.rateHz);
    expect(
      checkBodyStream(stream, [{ timesS, values: timesS.map(() => value) }], compileKernels())[0]!.finding,
    ).toMatch(finding);
  });
});
