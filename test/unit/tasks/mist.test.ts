import * as fc from 'fast-check';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { createSeededRandom } from '#core/base/random.ts';
import { MIST_LEVELS, generateProblem } from '#core/tasks/arithmetic.ts';
import { mist, mistSchema } from '#core/tasks/mist.ts';
import { countCorrect, type Trial } from '#core/tasks/trial.ts';
import { runTrials } from '#test/support/trial-runner.ts';

test.for([...MIST_LEVELS.entries()])('generated problems are valid for level %i', async ([, level]) => {
  await fc.assert(
    fc.property(fc.nat(), (seed) => {
      const { text, answer } = generateProblem(level, createSeededRandom(seed));
      const source = text.replaceAll('−', '-').replaceAll('×', '*').replaceAll('÷', '/');
      expect(Number(runInNewContext(source)) + 0).toBe(answer);
      expect(String(answer)).toMatch(/^\d$/);
      expect(source.match(/\d+/g)).toHaveLength(level.operands);
      const twoDigits = source.match(/\d\d/g)?.length ?? 0;
      expect(twoDigits >= level.twoDigitOperands[0] && twoDigits <= level.twoDigitOperands[1]).toBe(true);
      expect(level.operators).toEqual(expect.arrayContaining(source.match(/[-+*/]/g)!));
    }),
    { numRuns: 40 },
  );
});

const createSettings = (condition: string) => mistSchema.parse({ task: 'mist', condition });

test.for([2, 4, 7, 10].flatMap((medianS) => [0.25, 0.5].map((spread) => ({ medianS, spread }))))(
  'with a median of $medianS s and a log SD of $spread, 90% of five-minute runs end at 20 to 45% correct',
  ({ medianS, spread }) => {
    const accuracies = Array.from({ length: 60 }, (_, seed) => {
      const random = createSeededRandom(seed);
      const respond = ({ expected, detail }: Pick<Trial, 'expected' | 'detail'>): [string, number] => [
        random.nextUniform() < 0.9 ? expected : 'wrong',
        medianS * 1.3 ** (Number(detail.level) - 3) * Math.exp(spread * random.nextNormal()),
      ];
      const trials = runTrials(
        mist,
        createSettings('experimental'),
        seed + 1000,
        300,
        respond,
        runTrials(mist, createSettings('training'), seed, 120, respond),
      );
      return countCorrect(trials) / trials.length;
    });
    expect(
      accuracies.filter((accuracy) => accuracy >= 0.2 && accuracy <= 0.45).length / accuracies.length,
    ).toBeGreaterThanOrEqual(0.9);
  },
);

describe('after training', () => {
  const earlier = runTrials(mist, createSettings('training'), 1, 120, ({ expected }) => [expected, 4]);
  const planFirstTrial = (condition: string) =>
    mist.planNextTrial(createSettings(condition), { seed: 1, trials: [], earlier });

  test('the first time limit is 90% of the mean response time', () => {
    expect(planFirstTrial('experimental')!.limitS).toBeCloseTo(3.6);
  });

  test('the control condition has no time limit', () => {
    expect(planFirstTrial('control')!.limitS).toBeUndefined();
  });

  test('the rest condition has no problems', () => {
    expect(planFirstTrial('rest')).toBeUndefined();
  });
});

test('displayed performance is stored separately from true performance', () => {
  const trials = runTrials(mist, { ...createSettings('experimental'), fixedLimitS: 3 }, 1, 20, ({ expected }) => [
    expected,
    1,
  ]);
  expect(trials.at(-1)!.detail).toMatchObject({ true_performance: 1, shown_performance: 0.8, shown_average: 0.85 });
});
