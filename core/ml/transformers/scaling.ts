import { z } from 'zod';
import { computeColumnMeans, computeMedian } from '#core/base/statistics.ts';
import { computeColumnVariances } from '#core/ml/numerics/row-matrix.ts';
import { defineStep, type Fitted } from '#core/ml/stage.ts';

/** Subtracts `means` and multiplies by `gains`. A missing value becomes 0. */
function loadScaling({ parameters: { means, gains } }: Fitted<unknown>): (row: Float32Array) => Float32Array {
  return (row) => {
    const scaled = new Float32Array(row.length);
    for (let column = 0; column < row.length; column++) {
      scaled[column] = (row[column]! - means![column]!) * gains![column]! || 0;
    }
    return scaled;
  };
}

/** Scales each feature to mean 0 and standard deviation 1. A missing value becomes the mean. */
export const standardise = defineStep({
  id: 'standardise',
  name: 'Standard scaling',
  settings: z.strictObject({}),
  fit({ rows }) {
    const means = computeColumnMeans(rows);
    const gains = computeColumnVariances(rows, means).map((variance) => (variance > 0 ? 1 / Math.sqrt(variance) : 0));
    return { means, gains };
  },
  load: loadScaling,
});

const getPresentValues = (rows: readonly Float32Array[], column: number): number[] =>
  rows.map((row) => row[column]!).filter((value) => !Number.isNaN(value));

/** Maps each feature's training range onto 0 to 1. A missing value becomes 0. */
export const minMax = defineStep({
  id: 'min-max',
  name: 'Min-max scaling',
  settings: z.strictObject({}),
  fit({ rows }) {
    const minima = rows[0]!.map(() => Infinity);
    const maxima = rows[0]!.map(() => -Infinity);
    for (const row of rows) {
      for (let column = 0; column < row.length; column++) {
        if (row[column]! < minima[column]!) minima[column] = row[column]!;
        if (row[column]! > maxima[column]!) maxima[column] = row[column]!;
      }
    }
    return {
      means: minima,
      gains: maxima.map((high, column) => (high > minima[column]! ? 1 / (high - minima[column]!) : 0)),
    };
  },
  load: loadScaling,
});

export const impute = defineStep({
  id: 'impute',
  name: 'Fill missing values',
  settings: z.strictObject({ with: z.enum(['mean', 'median']).default('median') }),
  fit({ rows }, settings) {
    const fills =
      settings.with === 'mean'
        ? computeColumnMeans(rows)
        : rows[0]!.map((_, column) => computeMedian(getPresentValues(rows, column)));
    return { fills: fills.map((fill) => fill || 0) };
  },
  load:
    ({ parameters: { fills } }) =>
    (row) =>
      row.map((value, column) => (Number.isNaN(value) ? fills![column]! : value)),
});

/** Sets to NaN (`blank`) or clips (`clip`) each value more than `limit` standard deviations from its feature's mean. */
export const outliers = defineStep({
  id: 'outliers',
  name: 'Z-score outliers',
  settings: z.strictObject({
    limit: z.number().positive().default(3),
    action: z.enum(['blank', 'clip']).default('blank'),
  }),
  fit({ rows }, { limit }) {
    const means = computeColumnMeans(rows);
    return { means, reaches: computeColumnVariances(rows, means).map((variance) => limit * Math.sqrt(variance)) };
  },
  load({ parameters, settings: { action } }) {
    const means = parameters.means!;
    const reaches = parameters.reaches!;
    const isBlanked = action === 'blank';
    return (row) => {
      const result = row.slice();
      for (let column = 0; column < row.length; column++) {
        const deviation = row[column]! - means[column]!;
        if (Math.abs(deviation) > reaches[column]!)
          result[column] = isBlanked ? NaN : means[column]! + Math.sign(deviation) * reaches[column]!;
      }
      return result;
    };
  },
});
