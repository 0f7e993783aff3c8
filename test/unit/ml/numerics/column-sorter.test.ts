import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ColumnSorter } from '#core/ml/numerics/column-sorter.ts';

test('sorts any subset of a column in narrow and wide tables', async () => {
  const cells = fc.array(fc.tuple(fc.float({ noNaN: true }), fc.boolean()), {
    minLength: 20,
    maxLength: 1200,
    size: 'max',
  });
  const wideRow = new Float32Array(1e6 + 1200);
  await fc.assert(
    fc.property(cells, fc.boolean(), (entries, isWide) => {
      wideRow.set(entries.map(([value]) => value));
      const rows = entries.map((_, row) => wideRow.subarray(row, row + (isWide ? 1e6 : 1)));
      const rowIndexes = Int32Array.from(entries.keys()).filter((row) => entries[row]![1]);
      const sorter = new ColumnSorter(rows);
      sorter.sort(0, rowIndexes, 0, rowIndexes.length);
      const expected = Float32Array.from(rowIndexes, (row) => wideRow[row]!).sort();
      expect(
        expected.every((value, index) => sorter.values[index] === value && wideRow[sorter.order[index]!] === value),
      ).toBe(true);
    }),
    { seed: 1, numRuns: 60 },
  );
});
