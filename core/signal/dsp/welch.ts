import { createWorkspace, type KernelModule } from '#core/base/kernels.ts';
import { roundUp, computeSum } from '#core/base/statistics.ts';

export interface WelchOptions {
  /** A power of two. */
  segmentLength: number;
  /** Values per row; a multiple of 4. */
  stride: number;
  /** The number of bins to keep, from 0 Hz; a multiple of 8, at most half of the segment length. */
  binCount: number;
  /** Channel indexes. A channel paired with itself gives its power spectrum. */
  pairs: readonly (readonly [number, number])[];
  /** The maximum numbers of segments per run and of runs per estimate. */
  maxRunLength: number;
  maxRunCount: number;
}

/** One row of bins per pair, in squared units per bin. Valid until the next estimate. */
export interface CrossSpectra {
  real: Float32Array;
  imaginary: Float32Array;
}

export interface WeightedSegment {
  rows: Float32Array;
  weight: number;
}

/**
 * Computes the weighted mean of the segments' Hann-windowed cross-spectra. Intermediate results are cached, so segments
 * must be immutable, and runs with the same last segment and length must have the same segments and weight ratios.
 */
export type Welch = (runs: readonly (readonly WeightedSegment[])[]) => CrossSpectra;

/** Divides `store` into `count` equal slots, addressed by key. A miss evicts the least recently used slot. */
function createLruSlotCache<Key>(
  store: Float32Array,
  count: number,
): (key: Key, fill: (address: number) => void) => number {
  const baseAddress = store.byteOffset;
  const slotBytes = store.byteLength / count;
  const addresses = new Map<Key, number>();
  return (key, fill) => {
    let address = addresses.get(key);
    if (address === undefined) {
      address = baseAddress + addresses.size * slotBytes;
      if (addresses.size === count) {
        const [oldest, freed] = addresses.entries().next().value!;
        addresses.delete(oldest);
        address = freed;
      }
      fill(address);
    }
    addresses.delete(key);
    addresses.set(key, address);
    return address;
  };
}

export function createWelch(
  module: KernelModule,
  { segmentLength, stride, binCount, pairs, maxRunLength, maxRunCount }: WelchOptions,
): Welch {
  const half = segmentLength / 2;
  const partBytes = 4 * binCount * stride;
  const sumLength = pairs.length * binCount;
  // Live steps alternate between two sets of segments, and each step creates a new run at both ends of the window.
  const spectrumSlots = 2 * maxRunLength * maxRunCount;
  const sumSlots = 2 * (maxRunCount + 2);
  const workspace = createWorkspace(module, {
    segment: [Float32Array, segmentLength * stride],
    taper: [Float32Array, roundUp(segmentLength, 4)],
    twiddles: [Float32Array, segmentLength],
    realByBin: [Float32Array, half * stride],
    imaginaryByBin: [Float32Array, half * stride],
    spectra: [Float32Array, spectrumSlots * 2 * binCount * stride],
    sums: [Float32Array, sumSlots * 2 * sumLength],
    addresses: [Int32Array, maxRunLength],
    weights: [Float32Array, maxRunLength],
    pairList: [Int32Array, pairs.length * 2],
    result: [Float32Array, 2 * sumLength],
  });
  const { kernels, segment, taper, twiddles, addresses, weights, result } = workspace;
  const getAngle = (row: number): number => (2 * Math.PI * row) / segmentLength;
  // Scaling the taper makes the power one-sided. A Hann window's mean square is 3/8.
  const gain = Math.sqrt(2 / (3 / 8)) / segmentLength;
  for (let row = 0; row < segmentLength; row++) taper[row] = gain * (0.5 - 0.5 * Math.cos(getAngle(row)));
  for (let bin = 0; bin < half; bin++) twiddles.set([Math.cos(getAngle(bin)), -Math.sin(getAngle(bin))], 2 * bin);
  workspace.pairList.set(pairs.flat());
  const realByBin = workspace.realByBin.byteOffset;
  const imaginaryByBin = workspace.imaginaryByBin.byteOffset;
  const getSpectrumAddress = createLruSlotCache<Float32Array>(workspace.spectra, spectrumSlots);
  const getSumAddress = createLruSlotCache<number>(workspace.sums, sumSlots);
  const segmentIds = new WeakMap<Float32Array, number>();
  let nextSegmentId = 0;

  const transformSegment = (rows: Float32Array, address: number): void => {
    segment.set(rows);
    kernels.fourierTransform(
      segment.byteOffset,
      segmentLength,
      stride,
      taper.byteOffset,
      twiddles.byteOffset,
      realByBin,
      imaginaryByBin,
    );
    kernels.transpose(realByBin, binCount, stride, address);
    kernels.transpose(imaginaryByBin, binCount, stride, address + partBytes);
  };

  /** Weights are normalised so that the last segment's is 1. */
  const sumRun = (run: readonly WeightedSegment[], address: number): void => {
    run.forEach(({ rows, weight }, index) => {
      addresses[index] = getSpectrumAddress(rows, (slot) => transformSegment(rows, slot));
      weights[index] = weight / run.at(-1)!.weight;
    });
    kernels.sumCrossSpectra(
      addresses.byteOffset,
      weights.byteOffset,
      run.length,
      partBytes,
      binCount,
      workspace.pairList.byteOffset,
      pairs.length,
      address,
      address + 4 * sumLength,
    );
  };

  const spectra = { real: result.subarray(0, sumLength), imaginary: result.subarray(sumLength) };
  return (runs) => {
    const totalWeight = computeSum(runs.map((run) => run.reduce((sum, { weight }) => sum + weight, 0)));
    result.fill(0);
    for (const run of runs) {
      const { rows, weight } = run.at(-1)!;
      if (!segmentIds.has(rows)) segmentIds.set(rows, nextSegmentId++);
      const address = getSumAddress(segmentIds.get(rows)! * maxRunLength + run.length - 1, (slot) => sumRun(run, slot));
      weights[0] = weight / totalWeight;
      kernels.addWeightedRows(result.byteOffset, address, 1, result.length, weights.byteOffset);
    }
    return spectra;
  };
}
