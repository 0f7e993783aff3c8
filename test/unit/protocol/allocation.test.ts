import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { counterbalance, allocateGroup } from '#core/protocol/allocation.ts';

test('four conditions give the standard balanced Latin square', () => {
  expect([0, 1, 2, 3].map((row) => counterbalance(['A', 'B', 'C', 'D'], row).join(''))).toEqual([
    'ABDC',
    'BCAD',
    'CDBA',
    'DACB',
  ]);
});

test('three conditions give all six orders', () => {
  expect(new Set([0, 1, 2, 3, 4, 5].map((row) => counterbalance(['A', 'B', 'C'], row).join(''))).size).toBe(6);
});

test('group sizes differ by at most one', async () => {
  await fc.assert(
    fc.property(fc.nat(), fc.nat(40), (seed, count) => {
      const groups = Array.from({ length: count }, (_, allocationIndex) =>
        allocateGroup(['A', 'B', 'C'], seed, allocationIndex),
      );
      const sizes = ['A', 'B', 'C'].map((name) => groups.filter((group) => group === name).length);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }),
  );
});
