import { expect, test } from 'vitest';
import { ActiviewDecoder } from '#core/codecs/actiview.ts';
import { parseHex } from '#test/support/wire-bytes.ts';

test('decodes the published 24-bit samples', () => {
  expect([...new ActiviewDecoder(3).push(parseHex('200000 E0FFFF 000080'))].map((count) => count / 32)).toEqual([
    1, -1, -262144,
  ]);
});
