import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createFolds } from '#core/training/splits.ts';
import { ALL_SETTINGS, createDataset } from '#test/support/training-dataset.ts';

describe('a split by participant or group', () => {
  const visits = fc.array(fc.tuple(fc.constantFrom('A', 'B', 'C', 'D', 'E'), fc.boolean()), { minLength: 2 });
  const splits = fc.constantFrom('participant', 'groups' as const);
  const parameters = { seed: 1, numRuns: 50 };

  test('never trains on a tested or held-out participant', async () => {
    await fc.assert(
      fc.property(visits, splits, (visitSpecs, split) => {
        const dataset = createDataset(visitSpecs);
        const folds = createFolds(dataset, ALL_SETTINGS, split, 3, 1);
        for (const { training, testing } of folds) {
          const tested = new Set(testing.map(({ participant }) => participant));
          expect(training.some(({ participant, isHeldOut }) => isHeldOut || tested.has(participant))).toBe(false);
        }
      }),
      parameters,
    );
  });

  test('tests each eligible sample exactly once', async () => {
    await fc.assert(
      fc.property(visits, splits, (visitSpecs, split) => {
        const dataset = createDataset(visitSpecs);
        const folds = createFolds(dataset, ALL_SETTINGS, split, 3, 1);
        const heldOut = dataset.samples.filter(({ isHeldOut }) => isHeldOut);
        const tested = folds.flatMap(({ testing }) => testing);
        expect([tested.length, new Set(tested).size]).toEqual([0, 0].fill(heldOut.length || dataset.samples.length));
      }),
      parameters,
    );
  });
});

describe('a personal split', () => {
  const folds = createFolds(createDataset([['A'], ['B']]), ALL_SETTINGS, 'personal', 5, 1);

  test('gives folds of equal size', () => {
    expect(folds.map(({ testing }) => testing.length)).toEqual(new Array(10).fill(10));
  });

  test('uses one participant per fold', () => {
    for (const { training, testing } of folds) {
      expect(new Set([...training, ...testing].map(({ participant }) => participant)).size).toBe(1);
    }
  });

  test('separates training and test windows by separationS', () => {
    for (const { training, testing } of folds) {
      expect(Math.min(...training.flatMap(({ endS }) => testing.map((tested) => Math.abs(tested.endS - endS))))).toBe(
        120,
      );
    }
  });
});
