import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { openRecordingFile } from '#core/formats/registry.ts';
import { parseNumber } from '#core/tabular/number-parser.ts';
import { createFileSource } from '#test/support/sample-files.ts';

test.for([
  ['1,234.5', '.', 1234.5],
  ['-1.234.567,25', ',', -1_234_567.25],
  ['1\u00a0234,5', ',', 1234.5],
  ['０．５', '.', 0.5],
  ['−1,5e2', '.', -150],
  ['1,234', ',', 1.234],
  ['1,234', '.', NaN],
  ['1.234', ',', NaN],
  ['1,23,4', '.', NaN],
  ['0x10', '.', NaN],
] as const)('%s with the decimal separator %s parses as %d', ([text, decimalSeparator, value]) =>
  expect(parseNumber(text, decimalSeparator)).toBe(value),
);

test('numbers in a table parse to the same values as Number()', async () => {
  const cell = fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
    fc.tuple(fc.integer(), fc.nat(9)).map(([digits, decimalCount]) => (digits / 1000).toFixed(decimalCount)),
  );
  await fc.assert(
    fc.property(
      fc.array(fc.tuple(cell, cell), { minLength: 2 }),
      fc.constantFrom('\n', '\r\n', '\r'),
      (rows, lineEnding) => {
        const text = ['A,B', ...rows.map((row) => row.join())].join(lineEnding);
        const [track] = openRecordingFile(createFileSource({ 'a.csv': text }), { rateHz: 1 }).tracks;
        expect(track!.read(0, track!.sampleCount)).toEqual(Float32Array.from(rows.flat(), Number));
      },
    ),
    { numRuns: 300 },
  );
});
