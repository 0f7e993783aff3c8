import type { NumericArray } from '#core/base/statistics.ts';
import { applyHartleyTransform } from './fft.ts';

/** Resamples to `length` by truncating or zero-padding the spectrum. Non-causal, so for offline use only. */
export function resampleFourier(signal: NumericArray, length: number): Float64Array {
  const source = new Float64Array(signal);
  const target = new Float64Array(length);
  applyHartleyTransform(source);
  target[0] = source[0]! / source.length;
  for (let bin = 1; 2 * bin <= Math.min(length, source.length); bin++) {
    // The source's Nyquist bin is split between the positive and the negative frequency.
    const gain = (2 * bin === source.length ? 0.5 : 1) / source.length;
    target[bin]! += gain * source[bin]!;
    target[length - bin]! += gain * source[source.length - bin]!;
  }
  applyHartleyTransform(target);
  return target;
}

/** Downsamples to `length` by block averaging. */
export function downsampleByMean(signal: NumericArray, length: number): Float64Array {
  const means = new Float64Array(length);
  for (let block = 0; block < length; block++) {
    const start = Math.floor((block * signal.length) / length);
    const end = Math.max(start + 1, Math.floor(((block + 1) * signal.length) / length));
    let sum = 0;
    for (let index = start; index < end; index++) sum += signal[index]!;
    means[block] = sum / (end - start);
  }
  return means;
}

/**
 * Evaluates a natural cubic spline at `positions`. Both they and `knots` must ascend. Constant beyond the end knots.
 */
export function interpolateCubicSpline(
  knots: NumericArray,
  values: NumericArray,
  positions: NumericArray,
): Float64Array {
  const last = knots.length - 1;
  const secondDerivatives = new Float64Array(last + 1);
  const ratios = new Float64Array(last + 1);
  for (let knot = 1; knot < last; knot++) {
    const before = knots[knot]! - knots[knot - 1]!;
    const after = knots[knot + 1]! - knots[knot]!;
    const slopeChange = (values[knot + 1]! - values[knot]!) / after - (values[knot]! - values[knot - 1]!) / before;
    const pivot = 2 * (before + after) - before * ratios[knot - 1]!;
    ratios[knot] = after / pivot;
    secondDerivatives[knot] = (6 * slopeChange - before * secondDerivatives[knot - 1]!) / pivot;
  }
  for (let knot = last - 1; knot > 0; knot--) secondDerivatives[knot]! -= ratios[knot]! * secondDerivatives[knot + 1]!;

  const interpolated = new Float64Array(positions.length);
  for (let index = 0, knot = 0; index < positions.length; index++) {
    while (knot < last - 1 && knots[knot + 1]! < positions[index]!) knot++;
    const width = knots[knot + 1]! - knots[knot]!;
    const fraction = Math.min(1, Math.max(0, (positions[index]! - knots[knot]!) / width));
    const complement = 1 - fraction;
    const curvature =
      complement * (complement * complement - 1) * secondDerivatives[knot]! +
      fraction * (fraction * fraction - 1) * secondDerivatives[knot + 1]!;
    interpolated[index] = complement * values[knot]! + fraction * values[knot + 1]! + (curvature * width * width) / 6;
  }
  return interpolated;
}
