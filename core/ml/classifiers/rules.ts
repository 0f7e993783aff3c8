import { z } from 'zod';
import { findPartitionPoint } from '#core/base/statistics.ts';
import { ColumnSorter } from '#core/ml/numerics/column-sorter.ts';
import { joinRows, splitRows } from '#core/ml/numerics/row-matrix.ts';
import { countClasses, defineClassifier, findArgmax, toLogScores } from '#core/ml/stage.ts';

/** Always predicts the majority class. */
export const zeroR = defineClassifier({
  id: 'zero-r',
  name: 'ZeroR',
  settings: z.strictObject({}),
  fit: ({ classes, classWeights }) => ({ counts: Float32Array.from(countClasses(classes, classWeights.length)) }),
  load:
    ({ parameters }) =>
    () =>
      toLogScores([...parameters.counts!]),
});

/**
 * OneR (Holte 1993): bins each feature, predicts each bin's majority class, and keeps the feature with the lowest
 * error.
 */
export const oneR = defineClassifier({
  id: 'one-r',
  name: 'OneR',
  settings: z.strictObject({
    /** Minimum number of majority-class rows in a bin. */
    minBucket: z.int().min(1).default(6),
  }),
  fit({ rows, classes, classWeights }, { minBucket }) {
    const sorter = new ColumnSorter(rows);
    const rowIndices = Int32Array.from(rows.keys());
    let best = { correctWeight: -1, feature: 0, edges: [0], buckets: [[0]] };
    for (let feature = 0; feature < rows[0]!.length; feature++) {
      sorter.sort(feature, rowIndices, 0, rows.length);
      const { values, order } = sorter;
      const edges: number[] = [];
      const buckets: number[][] = [classWeights.map(() => 0)];
      order.forEach((row, position) => {
        const classIndex = classes[row]!;
        const majorityClass = findArgmax(buckets.at(-1)!);
        const isFull = Math.round(buckets.at(-1)![majorityClass]! / classWeights[majorityClass]!) >= minBucket;
        if (isFull && classIndex !== majorityClass && values[position]! > values[position - 1]!) {
          edges.push((values[position]! + values[position - 1]!) / 2);
          buckets.push(classWeights.map(() => 0));
        }
        buckets.at(-1)![classIndex]! += classWeights[classIndex]!;
      });
      const correctWeight = buckets.reduce((sum, bucket) => sum + Math.max(...bucket), 0);
      if (correctWeight > best.correctWeight) best = { correctWeight, feature, edges, buckets };
    }
    return {
      feature: Float32Array.of(best.feature),
      edges: Float32Array.from(best.edges),
      buckets: joinRows(best.buckets),
    };
  },
  load({ parameters, classCount }) {
    const feature = parameters.feature![0]!;
    const edges = parameters.edges!;
    const scores = splitRows(parameters.buckets!, classCount).map((bucket) => toLogScores([...bucket]));
    return (row) => scores[findPartitionPoint(edges.length, (index) => edges[index]! < row[feature]!)]!;
  },
});
