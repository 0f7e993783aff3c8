import { describe, expect, test } from 'vitest';
import { createSeededRandom } from '#core/base/random.ts';
import { resolveStage } from '#core/ml/pipeline.ts';
import type { StagePlan } from '#core/ml/plan.ts';
import { STEPS } from '#core/ml/registry.ts';
import { countClasses, type FitContext, type Resampler } from '#core/ml/stage.ts';
import { kernels } from '#test/support/live-estimation.ts';
import { expectClose } from '#test/support/signals.ts';
import {
  computeAgreement,
  createTable,
  fitPlan,
  predictClasses,
  transformRow,
  type Table,
} from '#test/support/training-tables.ts';

/** Generates a training table and a test table from one seeded rule. */
function generateTables(
  generateRow: (random: ReturnType<typeof createSeededRandom>, index: number) => [number[], number],
  width?: number,
) {
  const random = createSeededRandom(3);
  return [0, 1].map(() => {
    const examples = Array.from({ length: 400 }, (_, index) => generateRow(random, index));
    return createTable(
      examples.map(([row]) => row),
      examples.map(([, classIndex]) => classIndex),
      width,
    );
  }) as [Table, Table];
}

describe('classifiers', () => {
  const computeAccuracy = (classifier: StagePlan, [training, testing]: [Table, Table], steps: StagePlan[] = []) =>
    computeAgreement(predictClasses({ steps, classifier }, training, testing), testing.classes);
  const xor = generateTables((random) => {
    const x = random.nextInteger(2);
    const y = random.nextInteger(2);
    return [[x, y].map((bit) => 4 * bit - 2 + random.nextNormal() / 2), x ^ y];
  });

  test.for(['decision-forest', 'decision-jungle', 'nearest-cluster', 'lvq', 'som', 'mlp', 'bayesian-network'])(
    '%s solves XOR',
    (id) => expect(computeAccuracy(id, xor)).toBeGreaterThan(0.97),
  );

  test.for(['naive-bayes', 'nearest-centroid', 'one-r'])('%s cannot solve XOR', (id) =>
    expect(computeAccuracy(id, xor)).toBeLessThan(0.65),
  );

  test('a decision jungle has at most maxWidth nodes per level', () => {
    const [noise] = generateTables((random) => [[random.nextNormal(), random.nextNormal()], random.nextInteger(2)]);
    const countNodes = (classifier: StagePlan) =>
      fitPlan({ classifier }, noise).classifier.parameters.tree0!.length / 4;
    expect(countNodes({ id: 'decision-jungle', maxWidth: 3, maxDepth: 12 })).toBeLessThanOrEqual(3 * 13);
    expect(countNodes({ id: 'decision-forest', maxDepth: 12 })).toBeGreaterThan(3 * 13);
  });

  test('OneR finds the informative feature with its thresholds', () => {
    const [training] = generateTables((random) => {
      const row = [random.nextUniform(), random.nextUniform(), random.nextUniform()];
      return [row, Number(row[1]! > 0.3 && row[1]! < 0.6)];
    });
    const { feature, edges } = fitPlan({ classifier: 'one-r' }, training).classifier.parameters;
    expectClose([...feature!, ...edges!], [1, 0.3, 0.6], 0.02);
  });

  test('the hidden Markov model exceeds the single-window accuracy of 69% on persistent states', () => {
    const runs = generateTables((random, index) => [
      [random.nextNormal() + (Math.floor(index / 50) % 2)],
      Math.floor(index / 50) % 2,
    ]);
    runs[0].groups.fill('P');
    expect(computeAccuracy('naive-bayes', runs)).toBeLessThan(0.76);
    expect(computeAccuracy('hmm', runs)).toBeGreaterThan(0.82);
  });

  describe('three frequencies with random phase', () => {
    const sinusoids = generateTables((random, index) => {
      const classIndex = index % 3;
      const phase = 7 * random.nextUniform();
      return [
        Array.from(
          { length: 64 },
          (_, step) => Math.sin(phase + 0.5 * (classIndex + 1) * step) + random.nextNormal() / 2,
        ),
        classIndex,
      ];
    }, 1);

    test('are not separated by logistic regression on raw samples', () => {
      expect(computeAccuracy('logistic', sinusoids)).toBeLessThan(0.5);
    });

    test('are separated by the CNN', () => {
      expect(computeAccuracy({ id: 'cnn', pooling: 'log-power' }, sinusoids)).toBeGreaterThan(0.95);
    });

    test('are separated by logistic regression on CNN features', () => {
      expect(computeAccuracy('logistic', sinusoids, ['cnn-features', 'standardise'])).toBeGreaterThan(0.95);
    });
  });
});

describe('transformers', () => {
  test.for(['correlation-selection', 'genetic-selection'])(
    '%s selects both informative features with at most one of six noise features',
    (id) => {
      const [training] = generateTables((random) => {
        const row = Array.from({ length: 8 }, () => random.nextNormal());
        return [row, Number(row[2]! + row[5]! > 0)];
      });
      const selectedColumns = [
        ...fitPlan({ steps: [id], classifier: 'zero-r' }, training).steps[0]!.parameters.columns!,
      ];
      expect(selectedColumns).toEqual(expect.arrayContaining([2, 5]));
      expect(selectedColumns.length).toBeLessThanOrEqual(3);
    },
  );

  test('correlation-based selection skips a duplicate feature that ANOVA selects', () => {
    const [training] = generateTables((random) => {
      const strong = random.nextNormal();
      const weak = random.nextNormal();
      return [[strong, strong, weak], Number(1.5 * strong + weak > 0)];
    });
    const selectColumns = (id: string) => [...transformRow([{ id, count: 2 }], training, Float32Array.of(0, 1, 2))];
    expect([selectColumns('best-features'), selectColumns('correlation-selection')]).toEqual([
      [0, 1],
      [0, 2],
    ]);
  });

  describe('a value outside the training limits', () => {
    const training = createTable(
      [
        [-1, -1],
        [1, 1],
      ],
      [0, 1],
    );

    test('becomes NaN by default', () => {
      expect([...transformRow(['outliers'], training, Float32Array.of(2.9, 3.1))]).toEqual([Math.fround(2.9), NaN]);
    });

    test('is clipped with the action "clip"', () => {
      expect([...transformRow([{ id: 'outliers', action: 'clip' }], training, Float32Array.of(-9, 9))]).toEqual([
        -3, 3,
      ]);
    });
  });
});

describe('resamplers', () => {
  const [training] = generateTables((random, index) => {
    const x = random.nextNormal();
    return index < 50 ? [[x, 2 * x], 1] : [[x, random.nextNormal()], 0];
  });
  const resample = (id: string) => {
    const { stage, settings } = resolveStage(STEPS, id, 'step');
    return (stage as Resampler).resample(training, settings, {
      module: kernels,
      random: createSeededRandom(1),
    } as FitContext);
  };
  const { rows, classes } = resample('smote');

  test('SMOTE grows the minority class to the size of the majority', () => {
    expect(countClasses(classes, 2)).toEqual([350, 350]);
  });

  test('SMOTE interpolates between minority rows', () => {
    expectClose(
      rows.slice(400).map(([x]) => 2 * x!),
      rows.slice(400).map(([, y]) => y!),
      1e-5,
    );
  });

  test('SMOTE generates distinct rows', () => {
    expect(new Set(rows.slice(400).map(([x]) => x)).size).toBe(300);
  });

  test('undersampling reduces the majority class to the size of the minority', () => {
    expect(countClasses(resample('undersample').classes, 2)).toEqual([50, 50]);
  });
});
