import { test } from 'vitest';
import { createWelch } from '#core/signal/dsp/welch.ts';
import { compileKernels } from '#main/platform/kernels.ts';
import numerics from '#test/fixtures/reference.json' with { type: 'json' };
import { expectClose } from '#test/support/signals.ts';

test('power and cross-spectra match SciPy', () => {
  const { samples, power, real, imaginary } = numerics.spectra;
  const pairs = [
    [1, 1],
    [0, 3],
  ] as const;
  const welch = createWelch(compileKernels(), {
    segmentLength: 128,
    stride: 4,
    binCount: 48,
    pairs,
    maxRunLength: 2,
    maxRunCount: 2,
  });
  const segments = [0, 64, 128].map((start) => Float32Array.from(samples.slice(start, start + 128).flat()));
  const createRuns = (weight: number) =>
    [segments.slice(0, 2), segments.slice(2)].map((run) => run.map((rows) => ({ rows, weight })));
  // Run another estimate first, because the second call reuses its accumulators.
  welch(createRuns(3).slice(0, 1));
  const spectra = welch(createRuns(1));
  expectClose(spectra.real.subarray(1, 48), power, 1e-7);
  expectClose(spectra.real.subarray(49), real, 1e-7);
  expectClose(spectra.imaginary.subarray(49), imaginary, 1e-7);
});
