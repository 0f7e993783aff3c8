import { expect, test } from 'vitest';
import { RdaDecoder } from '#core/codecs/rda.ts';
import { RDA_GUID, RDA_START, parseHex } from '#test/support/wire-bytes.ts';

test('decodes the published start and data messages', () => {
  const data = parseHex(`${RDA_GUID} 4A000000 04000000 07000000 01000000 01000000 0000C842 000048C2
      1E000000 00000000 01000000 FFFFFFFF 5374696D756C757300 5320203100`);
  expect([...new RdaDecoder().push(Buffer.concat([RDA_START, data]))]).toEqual([
    { type: 'start', rateHz: 1000, labels: ['Fp1', 'Cz'], microvoltsPerCount: [0.1, 0.1] },
    { type: 'data', block: 7, values: Float32Array.of(10, -5), markers: [{ sample: 0, text: 'Stimulus/S  1' }] },
  ]);
});
