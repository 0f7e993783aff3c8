import { createWorkspace, type KernelModule } from '#core/base/kernels.ts';
import { roundUp } from '#core/base/statistics.ts';

const TOLERANCE = 1e-3;
const KERNEL_CACHE_BYTES = 256e6;
/** Iteration limit, because a linear SVM may not converge on badly scaled rows. */
const MAX_STEPS_PER_ROW = 500;

/**
 * A coefficient is the dual variable times the class sign, so it lies between 0 and its entry in `limits`.
 * A row whose limit is 0 takes no part.
 */
export type DualSolver = (limits: Float64Array) => { coefficients: Float64Array; bias: number };

/** Sequential minimal optimisation with the second-order pair choice of Fan, Chen and Lin (2005). */
export function createDualSolver(
  module: KernelModule,
  computeKernelRow: (index: number) => Float32Array,
  kernelDiagonal: readonly number[],
): DualSolver {
  const rowCount = kernelDiagonal.length;
  const stride = roundUp(rowCount, 4);
  const slotCount = Math.min(rowCount, Math.floor(KERNEL_CACHE_BYTES / (4 * stride)));
  const { kernels, residuals, riseMask, fallMask, diagonal, cache } = createWorkspace(module, {
    residuals: [Float32Array, stride],
    riseMask: [Float32Array, stride],
    fallMask: [Float32Array, stride],
    diagonal: [Float32Array, stride],
    cache: [Float32Array, slotCount * stride],
  });
  diagonal.set(kernelDiagonal);
  const slotOfRow = new Int32Array(rowCount);
  const rowInSlot = new Int32Array(slotCount).fill(-1);
  let nextSlot = 0;

  /** Returns the cache offset of kernel row `index`. A cache miss evicts the oldest row other than `pinnedRow`. */
  function getKernelRowOffset(index: number, pinnedRow: number): number {
    if (rowInSlot[slotOfRow[index]!] !== index) {
      if (rowInSlot[nextSlot] === pinnedRow) nextSlot = (nextSlot + 1) % slotCount;
      cache.set(computeKernelRow(index), nextSlot * stride);
      slotOfRow[index] = nextSlot;
      rowInSlot[nextSlot] = index;
      nextSlot = (nextSlot + 1) % slotCount;
    }
    return slotOfRow[index]! * stride;
  }

  return (limits) => {
    const coefficients = new Float64Array(rowCount);
    const getUpperBound = (index: number): number => Math.max(limits[index]!, 0);
    const getLowerBound = (index: number): number => Math.min(limits[index]!, 0);
    const setCoefficient = (index: number, coefficient: number): void => {
      coefficients[index] = coefficient;
      riseMask[index] = coefficient < getUpperBound(index) ? 0 : Infinity;
      fallMask[index] = coefficient > getLowerBound(index) ? 0 : Infinity;
    };
    riseMask.fill(Infinity);
    fallMask.fill(Infinity);
    residuals.set(limits.map(Math.sign));
    for (let index = 0; index < rowCount; index++) setCoefficient(index, 0);

    let rising = riseMask.indexOf(0);
    for (let stepsLeft = MAX_STEPS_PER_ROW * rowCount; rising >= 0 && stepsLeft > 0; stepsLeft--) {
      const risingRow = getKernelRowOffset(rising, rising);
      const highest = residuals[rising]!;
      const falling = kernels.pickFalling(
        residuals.byteOffset,
        fallMask.byteOffset,
        diagonal.byteOffset,
        cache.byteOffset + 4 * risingRow,
        stride,
        highest,
        diagonal[rising]!,
        TOLERANCE,
      );
      if (falling < 0) break;
      const curvature = Math.max(diagonal[rising]! + diagonal[falling]! - 2 * cache[risingRow + falling]!, 1e-12);
      const maxIncrease = getUpperBound(rising) - coefficients[rising]!;
      const maxDecrease = coefficients[falling]! - getLowerBound(falling);
      const step = Math.min((highest - residuals[falling]!) / curvature, maxIncrease, maxDecrease);
      // Assign the bound exactly, so that rounding error cannot leave a coefficient just inside it.
      setCoefficient(rising, step === maxIncrease ? getUpperBound(rising) : coefficients[rising]! + step);
      setCoefficient(falling, step === maxDecrease ? getLowerBound(falling) : coefficients[falling]! - step);
      rising = kernels.stepResiduals(
        residuals.byteOffset,
        riseMask.byteOffset,
        cache.byteOffset + 4 * risingRow,
        cache.byteOffset + 4 * getKernelRowOffset(falling, rising),
        stride,
        step,
      );
    }
    const lowest = residuals.reduce(
      (minimum, residual, index) => Math.min(minimum, residual + fallMask[index]!),
      Infinity,
    );
    return { coefficients, bias: ((residuals[rising] ?? lowest) + lowest) / 2 };
  };
}
