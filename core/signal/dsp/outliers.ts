import { findPartitionPoint, type NumericArray } from '#core/base/statistics.ts';

// Do not apply these filters to raw ECG or EMG: they would remove the peaks.
const MAX_DEVIATION_SD = 3;
/** Converts the median absolute deviation of normally distributed data to its standard deviation. */
const MAD_TO_SD = 1.4826;

/** Replaces each marked sample with the nearest unmarked one. On a tie, uses the earlier sample. */
export function fillFromNearest(signal: NumericArray, isMarked: Uint8Array): Float64Array {
  const filled = new Float64Array(signal);
  for (let start = isMarked.indexOf(1); start >= 0;) {
    const end = isMarked.indexOf(0, start);
    if (start === 0 && end < 0) break;
    for (let index = start; index < (end < 0 ? signal.length : end); index++) {
      const isEarlier = end < 0 || (start > 0 && index - start + 1 <= end - index);
      filled[index] = signal[isEarlier ? start - 1 : end]!;
    }
    start = end < 0 ? -1 : isMarked.indexOf(1, end);
  }
  return filled;
}

/**
 * The filter of Quadrini et al.: replaces a sample more than 3 SD from the mean of its centred window with the nearest
 * inlier. Unlike in `applyHampelFilter`, outliers inflate the threshold.
 */
export function replaceOutliers(signal: NumericArray, windowSamples: number): Float64Array {
  const radius = Math.floor(windowSamples / 2);
  const isOutlier = new Uint8Array(signal.length);
  const offset = signal[0]!;
  let sum = 0;
  let squareSum = 0;
  let start = 0;
  let end = 0;
  for (let index = 0; index < signal.length; index++) {
    for (; end < Math.min(signal.length, index + radius + 1); end++) {
      sum += signal[end]! - offset;
      squareSum += (signal[end]! - offset) ** 2;
    }
    for (; start < index - radius; start++) {
      sum -= signal[start]! - offset;
      squareSum -= (signal[start]! - offset) ** 2;
    }
    const centre = sum / (end - start);
    // The last term prevents rounding error from producing outliers in a constant segment.
    const variance = Math.max(0, squareSum / (end - start) - centre ** 2) + 1e-12 * centre ** 2;
    isOutlier[index] = Number((signal[index]! - offset - centre) ** 2 > MAX_DEVIATION_SD ** 2 * variance);
  }
  return fillFromNearest(signal, isOutlier);
}

/** Returns the `rank`th smallest distance from `centre`, zero-based. The nearest values are contiguous in `sorted`. */
function findKthDistance(sorted: Float64Array, count: number, centre: number, rank: number): number {
  const first = findPartitionPoint(
    count - rank - 1,
    (index) => centre - sorted[index]! > sorted[index + rank + 1]! - centre,
  );
  return Math.max(centre - sorted[first]!, sorted[first + rank]! - centre);
}

/** Replaces a sample more than 3 scaled MADs from the median of its centred window with that median. */
export function applyHampelFilter(signal: NumericArray, windowSamples: number): Float64Array {
  const radius = Math.floor(windowSamples / 2);
  const filtered = new Float64Array(signal);
  const sorted = new Float64Array(2 * radius + 2);
  let count = 0;
  let start = 0;
  let end = 0;
  const findRank = (value: number): number => findPartitionPoint(count, (index) => sorted[index]! < value);
  for (let index = 0; index < signal.length; index++) {
    for (; end < Math.min(signal.length, index + radius + 1); end++) {
      const rank = findRank(signal[end]!);
      sorted.copyWithin(rank + 1, rank, count++);
      sorted[rank] = signal[end]!;
    }
    for (; start < index - radius; start++) {
      const rank = findRank(signal[start]!);
      sorted.copyWithin(rank, rank + 1, count--);
    }
    const lower = (count - 1) >> 1;
    const upper = count >> 1;
    const centre = (sorted[lower]! + sorted[upper]!) / 2;
    const deviation =
      (findKthDistance(sorted, count, centre, lower) + findKthDistance(sorted, count, centre, upper)) / 2;
    if (Math.abs(signal[index]! - centre) > MAX_DEVIATION_SD * MAD_TO_SD * deviation) filtered[index] = centre;
  }
  return filtered;
}
