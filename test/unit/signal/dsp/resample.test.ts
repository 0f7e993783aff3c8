import { test } from 'vitest';
import { interpolateCubicSpline, resampleFourier } from '#core/signal/dsp/resample.ts';
import reference from '#test/fixtures/signals.json' with { type: 'json' };
import { expectClose } from '#test/support/signals.ts';

test.for(Object.entries(reference.resampled))(
  'Fourier resampling from and to %s samples matches SciPy',
  ([lengths, expected]) => {
    const [inputLength, outputLength] = lengths.split(' ').map(Number);
    expectClose(resampleFourier(reference.noise.slice(0, inputLength), outputLength!), expected, 1e-6);
  },
);

test('the cubic spline matches SciPy', () => {
  const { knots, places: positions, values } = reference.spline;
  expectClose(interpolateCubicSpline(knots, reference.noise.slice(0, knots.length), positions), values, 1e-5);
});
