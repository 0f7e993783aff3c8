import { describe, expect, test } from 'vitest';
import { fitPipeline, loadClassifier, loadPipeline, type PipelinePlan } from '#core/ml/pipeline.ts';
import { CLASSIFIERS } from '#core/ml/registry.ts';
import { findArgmax, softmax } from '#core/ml/stage.ts';
import { scorePredictions } from '#core/training/metrics.ts';
import { decodeModel, encodeModel } from '#core/training/model-file.ts';
import { readJson } from '#main/platform/files.ts';
import { paths } from '#main/platform/paths.ts';
import { listFiles } from '#main/station/study/protocol-repository.ts';
import tables from '#test/fixtures/learning.json' with { type: 'json' };
import numerics from '#test/fixtures/reference.json' with { type: 'json' };
import { kernels } from '#test/support/live-estimation.ts';
import { memoize } from '#test/support/memoize.ts';
import { expectClose } from '#test/support/signals.ts';
import { computeAgreement, createTable, fitPlan, predictClasses, transformRow } from '#test/support/training-tables.ts';

describe.for(['wine', 'cancer'] as const)('compared with scikit-learn on the %s table', (name) => {
  const reference = tables[name];
  const selectRows = (isHeldOut: boolean, rows: number[][] = reference.rows) => {
    const isKept = (_: unknown, index: number) => (index % 3 === 0) === isHeldOut;
    return createTable(rows.filter(isKept), reference.classes.filter(isKept));
  };
  const training = selectRows(false);
  const testing = selectRows(true);
  const members = ['logistic', 'lda', 'naive-bayes'];
  const plans: Record<string, PipelinePlan> = {
    'balanced logistic': { classifier: 'logistic', balanced: true },
    'passive-aggressive': { classifier: { id: 'passive-aggressive', shuffle: false } },
    'gini tree': { classifier: { id: 'tree', maxDepth: 3, minLeaf: 10 } },
    'entropy tree': { classifier: { id: 'tree', criterion: 'entropy', maxDepth: 3, minLeaf: 10 } },
    average: { classifier: { id: 'average', members } },
    stacking: { classifier: { id: 'stacking', members, final: 'logistic' } },
  };
  const getPlan = (id: string) => ({ steps: ['standardise'], ...(plans[id] ?? { classifier: id }) });
  // These depend on random numbers, which differ between the two implementations.
  const stochasticIds = ['random-forest', 'extra-trees', 'mlp', 'stacking', 'adaboost'];

  test.for(Object.entries(reference.guesses))('%s makes the same predictions', ([id, expected]) => {
    expect(computeAgreement(predictClasses(getPlan(id), training, testing), expected)).toBeGreaterThanOrEqual(
      stochasticIds.includes(id) ? 0.96 : 1,
    );
  });

  test.for(Object.entries(reference.probabilities))('%s gives the same probabilities', ([id, expected]) => {
    const classify = loadClassifier(fitPlan(getPlan(id), training), kernels);
    const actual = testing.rows.filter((_, index) => index % 6 === 0).flatMap((row) => softmax(classify(row)));
    expectClose(actual, expected.flat(), 3e-3);
  });

  const row = testing.rows[0]!;
  const { firstRow } = reference;

  test('standardisation gives the same row', () => {
    expectClose(transformRow(['standardise'], training, row), firstRow.standardise, 1e-4);
  });

  test('min-max scaling gives the same row', () => {
    expectClose(transformRow(['min-max'], training, row), firstRow['min-max'], 1e-5);
  });

  test('ANOVA feature selection gives the same row', () => {
    expectClose(transformRow([{ id: 'best-features', count: 4 }], training, row), firstRow['best-features'], 1e-3);
  });

  test('PCA gives the same components up to sign', () => {
    const components = transformRow(['standardise', { id: 'pca', share: 0.9 }], training, row);
    expectClose(components.map(Math.abs), firstRow.pca.map(Math.abs), 1e-3);
  });

  test('imputation gives the same row', () => {
    const rowsWithMissingValues = reference.rows.map((values, rowIndex) =>
      values.map((value, column) => ((rowIndex * values.length + column) % 7 ? value : NaN)),
    );
    expectClose(
      transformRow(
        ['impute'],
        selectRows(false, rowsWithMissingValues),
        selectRows(true, rowsWithMissingValues).rows[0]!,
      ),
      reference.imputedFirstRow,
      1e-3,
    );
  });

  test('the metrics are equal', () => {
    const { stress, auc, balancedAccuracy, macroF1, confusion } = reference.scoring;
    const predictions = testing.classes.map((classIndex, index) => ({
      ...{
        participant: 'P',
        endS: index,
        intoSpanS: index,
        classIndex,
        isStress: classIndex === testing.classCount - 1,
      },
      ...{ guess: Number(reference.guesses['naive-bayes'][index]), score: stress[index] },
    }));
    const scores = scorePredictions(predictions, 1, testing.classCount);
    expectClose([scores.auc, scores.balancedAccuracy, scores.macroF1], [auc, balancedAccuracy, macroF1], 1e-9);
    expect(scores.confusion).toEqual(confusion.map((row) => [...row, 0]));
  });

  describe.for(CLASSIFIERS.map(({ id }) => id))('%s', (id) => {
    const getRestoredScores = memoize(() => {
      const shipped = decodeModel(readJson(listFiles(paths.models, /\.json$/)[0]!), 'shipped');
      const encoded = encodeModel({ ...shipped, pipeline: fitPlan(getPlan(id), training) });
      const { pipeline } = decodeModel(JSON.parse(encoded), id);
      return testing.rows.map(loadClassifier(pipeline, kernels));
    });

    test('gives identical scores when refitted and restored from a model file', () => {
      expect(getRestoredScores()).toEqual(testing.rows.map(loadClassifier(fitPlan(getPlan(id), training), kernels)));
    });

    test('exceeds its minimum accuracy', () => {
      const scores = getRestoredScores();
      expect(computeAgreement(scores.map(findArgmax), testing.classes)).toBeGreaterThan(
        { 'zero-r': 0.3, 'one-r': 0.65 }[id] ?? 0.85,
      );
    });
  });
});

test('SVM scores match scikit-learn', () => {
  const { svm } = numerics;
  const rows = svm.rows.map((row) => Float32Array.from(row));
  const classes = svm.isStress.slice(0, 100).map(Number);
  const training = { rows: rows.slice(0, 100), classes, classCount: 2, groups: classes.map(String), width: 5 };
  const pipeline = fitPipeline({ classifier: 'svm' }, training, kernels, 1);
  expectClose(rows.slice(100).map(loadPipeline(pipeline, kernels)), svm.scores, 5e-3);
});

test('missing values are rejected with advice to impute', () => {
  const training = createTable([[NaN], [1]], [0, 1]);
  expect(() => fitPlan({ classifier: 'tree' }, training)).toThrow('Add the step "impute"');
});

test('an invalid setting is rejected by name', () => {
  const training = createTable([[NaN], [1]], [0, 1]);
  expect(() => fitPlan({ classifier: { id: 'svm', penalty: -1 } }, training)).toThrow('"svm", penalty');
});

test('too many features are rejected with the limit', () => {
  const wide = createTable(
    [0, 1].map((classIndex) => new Array<number>(5000).fill(classIndex)),
    [0, 1],
  );
  expect(() => fitPlan({ classifier: 'lda' }, wide)).toThrow('up to 2000 features');
});
