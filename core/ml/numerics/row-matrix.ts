import { createWorkspace, type KernelModule } from '#core/base/kernels.ts';
import { roundUp } from '#core/base/statistics.ts';

/** Larger matrices are copied to WASM memory block by block on each call, instead of being held twice. */
const MAX_RESIDENT_BYTES = 256e6;
const BLOCK_BYTES = 1e6;

/** SIMD arithmetic between a list of rows and one vector. A result is valid until the next call. */
export interface RowMatrix {
  computeSquaredDistances(point: Float32Array): Float32Array;
  /** exp(-gamma × squared distance) */
  computeGaussianKernel(point: Float32Array, gamma: number): Float32Array;
  computeDotProducts(point: ArrayLike<number>): Float32Array;
  computeWeightedSum(weights: ArrayLike<number>): Float32Array;
}

export function createRowMatrix(module: KernelModule, rows: readonly Float32Array[]): RowMatrix {
  const columnCount = rows[0]!.length;
  const stride = roundUp(columnCount, 8);
  const isResident = rows.length * stride * 4 <= MAX_RESIDENT_BYTES;
  const blockRowCount = isResident ? rows.length : Math.ceil(BLOCK_BYTES / (stride * 4));
  const { kernels, block, vector, perRow } = createWorkspace(module, {
    block: [Float32Array, blockRowCount * stride],
    vector: [Float32Array, stride],
    perRow: [Float32Array, rows.length],
  });
  const fillBlock = (first: number, count: number): void => {
    for (let row = 0; row < count; row++) block.set(rows[first + row]!, row * stride);
  };
  if (isResident) fillBlock(0, rows.length);

  const runKernel = (kernel: typeof kernels.dotProducts): void => {
    for (let first = 0; first < rows.length; first += blockRowCount) {
      const count = Math.min(blockRowCount, rows.length - first);
      if (!isResident) fillBlock(first, count);
      kernel(vector.byteOffset, block.byteOffset, count, stride, perRow.byteOffset + first * 4);
    }
  };
  const applyKernel = (kernel: typeof kernels.dotProducts, point: ArrayLike<number>): Float32Array => {
    vector.set(point);
    runKernel(kernel);
    return perRow;
  };
  return {
    computeSquaredDistances: (point) => applyKernel(kernels.squaredDistances, point),
    computeGaussianKernel(point, gamma) {
      applyKernel(kernels.squaredDistances, point);
      kernels.decay(perRow.byteOffset, roundUp(rows.length, 4), gamma);
      return perRow;
    },
    computeDotProducts: (point) => applyKernel(kernels.dotProducts, point),
    computeWeightedSum(weights) {
      perRow.set(weights);
      vector.fill(0);
      runKernel(kernels.addWeightedRows);
      return vector.subarray(0, columnCount);
    },
  };
}

/** The indices of the `count` smallest values, smallest first. */
export function findNearest(distances: Float32Array, count: number): number[] {
  const found: number[] = [];
  for (let index = 0; index < distances.length; index++) {
    const distance = distances[index]!;
    if (found.length === count && distance >= distances[found[count - 1]!]!) continue;
    let position = Math.min(found.length, count - 1);
    for (; position > 0 && distances[found[position - 1]!]! > distance; position--)
      found[position] = found[position - 1]!;
    found[position] = index;
  }
  return found;
}

export function computeDotProduct(first: ArrayLike<number>, second: ArrayLike<number>): number {
  let sum = 0;
  for (let index = 0; index < first.length; index++) sum += first[index]! * second[index]!;
  return sum;
}

/** Adds `factor` times `source` to the start of `target`. */
export function addScaled(target: Float32Array | Float64Array, source: ArrayLike<number>, factor: number): void {
  for (let index = 0; index < source.length; index++) target[index]! += factor * source[index]!;
}

export function splitRows(values: Float32Array, rowLength: number): Float32Array[] {
  return Array.from({ length: values.length / rowLength }, (_, row) =>
    values.subarray(row * rowLength, (row + 1) * rowLength),
  );
}

export function joinRows(rows: readonly ArrayLike<number>[]): Float32Array {
  const rowLength = rows[0]!.length;
  const values = new Float32Array(rows.length * rowLength);
  rows.forEach((row, index) => values.set(row, index * rowLength));
  return values;
}

/** The population variance of each column about `means`, leaving out missing (NaN) cells. */
export function computeColumnVariances(rows: readonly Float32Array[], means: Float32Array): Float32Array {
  const sums = new Float64Array(means.length);
  const counts = new Uint32Array(means.length);
  for (const row of rows) {
    for (let column = 0; column < means.length; column++) {
      const deviation = row[column]! - means[column]!;
      if (Number.isNaN(deviation)) continue;
      sums[column]! += deviation * deviation;
      counts[column]!++;
    }
  }
  return Float32Array.from(sums, (sum, column) => sum / counts[column]!);
}
