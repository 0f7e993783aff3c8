import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { deduplicateNames, toFileStem, toAscii } from '#core/formats/unique-names.ts';

const labelLists = fc.array(fc.oneof(fc.string({ unit: 'grapheme' }), fc.constant('The same long label, twice')));

test('any labels become distinct ASCII names of at most 16 characters', async () => {
  await fc.assert(
    fc.property(labelLists, (labels) => {
      const names = deduplicateNames(labels.map(toAscii), { maxLength: 16 });
      expect(new Set(names).size).toBe(labels.length);
      expect(names.filter((name) => !/^[ -~]{0,16}$/.test(name))).toEqual([]);
    }),
  );
});

test('any label becomes a safe file stem', async () => {
  await fc.assert(
    fc.property(labelLists, (labels) => {
      expect(labels.map(toFileStem).filter((stem) => !/^[\p{L}\p{N}-]+$/u.test(stem))).toEqual([]);
    }),
  );
});

test('non-ASCII characters are transliterated or escaped', () => {
  expect(toAscii('研究 Müller µS')).toBe('u7814u7a76 Muller uS');
});

test('reserved names and relative paths are replaced', () => {
  expect([toFileStem('AUX'), toFileStem('../..')]).toEqual(['stream-aux', 'stream']);
});
