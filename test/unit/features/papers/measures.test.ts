import { beforeEach, expect, test } from 'vitest';
import { computeMean, computeStandardDeviation } from '#core/base/statistics.ts';
import { computeBreathTiming, createBreathFinder, createEdaDecomposer } from '#core/features/papers/measures.ts';
import { computeBandPower, computePeriodogram } from '#core/signal/dsp/fft.ts';
import expected from '#test/fixtures/recordings.json' with { type: 'json' };
import { skipUnlessData } from '#test/support/data.ts';
import { kernels } from '#test/support/live-estimation.ts';
import { readChestSignal } from '#test/support/reference-recordings.ts';
import { expectClose } from '#test/support/signals.ts';

beforeEach((context) => skipUnlessData(context));

test('tonic and phasic chest EDA match NeuroKit2', () => {
  const { tonic, phasic } = createEdaDecomposer(kernels, 50)(readChestSignal('eda', 50));
  expectClose(
    [computeMean(tonic), computeStandardDeviation(phasic)],
    [expected.skin.tonicMean, expected.skin.phasicSd],
    0.002,
  );
});

test('the respiration rate matches NeuroKit2', () => {
  expectClose(
    [computeBreathTiming(createBreathFinder(kernels, 53)(readChestSignal('respiration', 53))).at(-1)!],
    [expected.breathsPerMin],
    2.5,
  );
});

test('EMG band power matches SciPy', () => {
  expect(
    computeBandPower(computePeriodogram(readChestSignal('emg', 5), 700), 50, 100).power / expected.musclePower,
  ).toBeCloseTo(1, 3);
});
