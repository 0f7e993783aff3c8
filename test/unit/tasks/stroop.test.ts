import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stroop, stroopSchema } from '#core/tasks/stroop.ts';
import { runTrials } from '#test/support/trial-runner.ts';

const runBlock = (condition: string, trials: number, seed: number) =>
  runTrials(stroop, stroopSchema.parse({ task: 'stroop', condition, trials }), seed, Infinity, ({ expected }) => [
    expected,
    0.5,
  ]);

describe('an incongruent block', () => {
  test('presents each of the 20 stimuli equally often', async () => {
    await fc.assert(
      fc.property(fc.nat(), (seed) => {
        const trials = runBlock('incongruent', 40, seed);
        const counts = [...Map.groupBy(trials, ({ stimulus, expected }) => stimulus + expected).values()].map(
          ({ length }) => length,
        );
        expect(counts).toEqual(Array(20).fill(2));
      }),
      { numRuns: 50 },
    );
  });

  test('has no ink colour that matches its word or the previous ink', async () => {
    await fc.assert(
      fc.property(fc.nat(), (seed) => {
        const trials = runBlock('incongruent', 40, seed);
        expect(
          trials.some(
            ({ stimulus, expected }, index) => stimulus === expected || expected === trials[index - 1]?.expected,
          ),
        ).toBe(false);
      }),
      { numRuns: 50 },
    );
  });
});

test('congruent words match their ink colour', () => {
  expect(runBlock('congruent', 45, 1).every(({ stimulus, expected }) => stimulus === expected)).toBe(true);
});

test('the seed determines the order', () => {
  expect(runBlock('congruent', 45, 1)).toEqual(runBlock('congruent', 45, 1));
  expect(runBlock('congruent', 45, 1)).not.toEqual(runBlock('congruent', 45, 2));
});
