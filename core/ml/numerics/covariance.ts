import { Matrix } from 'ml-matrix';
import { UserError } from '#core/base/errors.ts';
import { addScaled } from './row-matrix.ts';

/** Memory is quadratic in the feature count, and factorisation time is cubic. */
const MAX_FEATURES = 2000;

/** Returns the weighted scatter matrix: the sum over rows of weight × (row − centre)(row − centre)ᵀ. */
export function computeScatterMatrix(
  rows: readonly Float32Array[],
  getCentre: (index: number) => Float32Array,
  getWeight: (index: number) => number,
): Matrix {
  const featureCount = rows[0]!.length;
  if (featureCount > MAX_FEATURES) {
    throw new UserError(
      `This method takes up to ${MAX_FEATURES} features, and there are ${featureCount}. Put the step "best-features" before it.`,
    );
  }
  const sums = Array.from({ length: featureCount }, () => new Float64Array(featureCount));
  const deviation = new Float64Array(featureCount);
  const prefixes = sums.map((_, column) => deviation.subarray(0, column + 1));
  rows.forEach((row, index) => {
    deviation.set(row);
    addScaled(deviation, getCentre(index), -1);
    const weight = getWeight(index);
    for (let column = 0; column < featureCount; column++)
      addScaled(sums[column]!, prefixes[column]!, weight * deviation[column]!);
  });
  for (let row = 0; row < featureCount; row++)
    for (let column = 0; column < row; column++) sums[column]![row] = sums[row]![column]!;
  return new Matrix(sums);
}
