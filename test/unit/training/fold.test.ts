import { expect, test } from 'vitest';
import type { TrainingSample } from '#core/training/dataset.ts';
import { runFold } from '#core/training/fold.ts';
import { createFolds } from '#core/training/splits.ts';
import { compileKernels } from '#main/platform/kernels.ts';
import { ALL_SETTINGS, createDataset } from '#test/support/training-dataset.ts';

const dataset = createDataset([['A'], ['B'], ['C'], ['D']]);
const [fold] = createFolds(dataset, ALL_SETTINGS, 'participant', 0, 1);
const steps = ['outliers', 'impute', 'smote', 'standardise', { id: 'best-features', count: 4 }, 'pca', 'min-max'];
const learner = { plan: { steps, classifier: 'stacking' }, dataset, module: compileKernels(), seed: 1 };
const runWithTestSet = (testing: TrainingSample[]) => runFold(learner, { ...fold!, testing }, ({ endS }) => endS, true);
const original = runWithTestSet(fold!.testing);

test('a prediction is independent of the other test rows', () => {
  const perturbedSamples = fold!.testing.map((sample, index) =>
    index === 0 ? sample : { ...sample, classIndex: 1, row: sample.row!.map((value) => 1000 * value) },
  );
  expect(runWithTestSet(perturbedSamples).verdicts[0]).toEqual(original.verdicts[0]);
});

test('importance identifies the informative feature', () => {
  expect(original.importance!.map((loss) => loss > 0.1)).toEqual([false, false, true, false, false, false]);
});
