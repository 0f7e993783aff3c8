import { z } from 'zod';
import { createRowMatrix, findNearest } from '#core/ml/numerics/row-matrix.ts';
import { defineResampler, requireNoMissingValues, selectRows, type TrainingSet } from '#core/ml/stage.ts';

const groupIndicesByClass = ({ classes }: TrainingSet): number[][] => [
  ...Map.groupBy(classes.keys(), (index) => classes[index]).values(),
];

/** Drops rows at random until every class is as small as the smallest. */
export const undersample = defineResampler({
  id: 'undersample',
  name: 'Random undersampling',
  settings: z.strictObject({}),
  resample(training, _, { random }) {
    const classes = groupIndicesByClass(training);
    const minClassSize = Math.min(...classes.map(({ length }) => length));
    const kept = classes.flatMap((indices) => random.shuffle(indices).slice(0, minClassSize));
    return selectRows(
      training,
      kept.sort((left, right) => left - right),
    );
  },
});

/**
 * Keeps up to `perClass` evenly spaced rows of each class. Adjacent windows overlap and add little information, while
 * SVM training time is quadratic in the row count and prediction time is linear in it.
 */
export const thin = defineResampler({
  id: 'thin',
  name: 'Even thinning',
  settings: z.strictObject({ perClass: z.int().min(1).default(3000) }),
  resample(training, { perClass }) {
    const kept = groupIndicesByClass(training).flatMap((indices) => {
      const count = Math.min(perClass, indices.length);
      return Array.from({ length: count }, (_, position) => indices[Math.floor((position * indices.length) / count)]!);
    });
    return selectRows(
      training,
      kept.sort((left, right) => left - right),
    );
  },
});

/**
 * SMOTE (Chawla et al. 2002): oversamples each minority class by interpolating between a row and one of its nearest
 * neighbours.
 */
export const smote = defineResampler({
  id: 'smote',
  name: 'SMOTE',
  settings: z.strictObject({ neighbours: z.int().min(1).max(1000).default(5) }),
  resample(training, { neighbours }, { module, random }) {
    const classes = groupIndicesByClass(requireNoMissingValues(training));
    const maxClassSize = Math.max(...classes.map(({ length }) => length));
    const synthetic = classes.flatMap((indices) => {
      // Neighbours come from the same participant, so synthetic rows cannot leak data across inner folds.
      const byGroup = new Map(
        [...Map.groupBy(indices, (index) => training.groups[index]!)].map(([group, groupIndices]) => {
          const rows = groupIndices.map((index) => training.rows[index]!);
          return [group, { rows, matrix: indices.length < maxClassSize ? createRowMatrix(module, rows) : undefined }];
        }),
      );
      return Array.from({ length: maxClassSize - indices.length }, () => {
        const source = indices[random.nextInteger(indices.length)]!;
        const row = training.rows[source]!;
        const { rows, matrix } = byGroup.get(training.groups[source]!)!;
        const neighbourIndices = findNearest(matrix!.computeSquaredDistances(row), neighbours + 1);
        const neighbour = rows[neighbourIndices.at(-1 - random.nextInteger(neighbourIndices.length - 1))!]!;
        const fraction = random.nextUniform();
        return { source, row: row.map((value, column) => value + fraction * (neighbour[column]! - value)) };
      });
    });
    const oversampled = selectRows(training, [...training.rows.keys(), ...synthetic.map(({ source }) => source)]);
    return { ...oversampled, rows: [...training.rows, ...synthetic.map(({ row }) => row)] };
  },
});
