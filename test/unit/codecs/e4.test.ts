import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseE4Sample } from '#core/codecs/e4.ts';

test.for([
  ['E4_Bvp 1680442024,86355 -0,9607544\r', 'BVP', 1680442024.86355, [-0.9607544]],
  ['E4_Gsr 1680442024,73 0,0832364', 'EDA', 1680442024.73, [0.0832364]],
  ['E4_Acc 123345627891.123 51 -2 -10', 'ACC', 123345627891.123, [0.796875, -0.03125, -0.15625]],
  ['E4_Temp 123345627891.123 35.82', 'TEMP', 123345627891.123, [35.82]],
  ['E4_Tag 123345627891.123', 'Tag', 123345627891.123, [1]],
] as const)('parses the line %s', ([line, name, unixTimeS, values]) => {
  expect(parseE4Sample(line)).toMatchObject({ signal: { stream: { name } }, unixTimeS, values });
});

test('a malformed line gives no sample', () => {
  expect(['E4_Acc 1.5 1 2', 'E4_Bvp 1.5', 'E4_Bvp 1.5 0x10', 'R pause ON'].map(parseE4Sample)).toEqual(
    Array(4).fill(undefined),
  );
});

test('an arbitrary payload never gives a non-finite value', async () => {
  await fc.assert(
    fc.property(fc.string(), (tail) => {
      expect(parseE4Sample(`E4_Gsr 1.5 ${tail}`)?.values.every(Number.isFinite) ?? true).toBe(true);
    }),
  );
});
