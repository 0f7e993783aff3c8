import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { computeTotalDurationS, subtractIntervals } from '#core/base/time-interval.ts';

test('subtraction leaves exactly the uncovered time', async () => {
  const excludedInterval = fc
    .tuple(fc.integer({ min: -5, max: 25 }), fc.integer({ min: 1, max: 9 }))
    .map(([startS, lengthS]) => ({ startS, endS: startS + lengthS }));
  await fc.assert(
    fc.property(fc.array(excludedInterval), (excluded) => {
      const uncoveredSeconds = Array.from({ length: 20 }, (_, second) => second).filter(
        (second) => !excluded.some(({ startS, endS }) => second >= startS && second < endS),
      );
      expect(computeTotalDurationS(subtractIntervals({ startS: 0, endS: 20 }, excluded))).toBe(uncoveredSeconds.length);
    }),
  );
});
