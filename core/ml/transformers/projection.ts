import { EigenvalueDecomposition } from 'ml-matrix';
import { z } from 'zod';
import { computeColumnMeans } from '#core/base/statistics.ts';
import { computeScatterMatrix } from '#core/ml/numerics/covariance.ts';
import { createRowMatrix, joinRows, splitRows } from '#core/ml/numerics/row-matrix.ts';
import { defineStep, requireNoMissingValues } from '#core/ml/stage.ts';

/** Keeps `count` principal components or, without `count`, enough to explain the fraction `share` of the variance. */
export const principalComponents = defineStep({
  id: 'pca',
  name: 'Principal components',
  settings: z.strictObject({ count: z.int().min(1).optional(), share: z.number().positive().max(1).default(0.95) }),
  fit(training, { count, share: varianceFraction }) {
    const { rows } = requireNoMissingValues(training);
    const means = computeColumnMeans(rows);
    const scatterMatrix = computeScatterMatrix(
      rows,
      () => means,
      () => 1,
    );
    const { realEigenvalues, eigenvectorMatrix } = new EigenvalueDecomposition(scatterMatrix, {
      assumeSymmetric: true,
    });
    const ranked = [...realEigenvalues.keys()].sort((left, right) => realEigenvalues[right]! - realEigenvalues[left]!);
    let remainingVariance = varianceFraction * scatterMatrix.trace();
    const lastIndex = ranked.findIndex((index) => {
      remainingVariance -= realEigenvalues[index]!;
      return remainingVariance <= 0;
    });
    const componentCount = lastIndex < 0 ? ranked.length : lastIndex + 1;
    return {
      means,
      axes: joinRows(ranked.slice(0, count ?? componentCount).map((index) => eigenvectorMatrix.getColumn(index))),
    };
  },
  load({ parameters: { means, axes } }, { module }) {
    const matrix = createRowMatrix(module, splitRows(axes!, means!.length));
    return (row) => matrix.computeDotProducts(row.map((value, column) => value - means![column]!)).slice();
  },
});
