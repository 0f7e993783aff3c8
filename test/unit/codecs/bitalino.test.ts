import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { BitalinoDecoder, decodeFrame, encodeFrame } from '#core/codecs/bitalino.ts';
import { parseHex } from '#test/support/wire-bytes.ts';

describe.for([
  ['C0 C7 1D', { sequence: 1, digital: 0b1100, counts: [496] }],
  ['00 80 00 FC 8F F0', { sequence: 15, digital: 0b1000, counts: [1023, 0, 512] }],
  ['E1 E8 67 A7 D1 E3 16 1E', { sequence: 1, digital: 0b0001, counts: [440, 977, 669, 638, 35 * 16, 33 * 16] }],
] as const)('the BITalino frame %s', ([bytes, frame]) => {
  test('is decoded', () => {
    expect(decodeFrame(parseHex(bytes), frame.counts.length)).toEqual(frame);
  });

  test('is encoded', () => {
    expect(encodeFrame({ ...frame, counts: [...frame.counts] })).toEqual(Uint8Array.from(parseHex(bytes)));
  });
});

test('a flipped bit loses only its frame at any chunk size', async () => {
  const frames = Array.from({ length: 40 }, (_, index) => ({
    sequence: index % 16,
    digital: 0,
    counts: [index, 1000 - index, 7 * index],
  }));
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 50 }),
      fc.integer({ min: 10, max: 30 }),
      fc.nat(47),
      (chunkSize, corruptedIndex, bit) => {
        const bytes = Buffer.concat(frames.map(encodeFrame));
        bytes[corruptedIndex * 6 + (bit >> 3)]! ^= 1 << (bit & 7);
        const decoder = new BitalinoDecoder(3);
        const decoded = Array.from({ length: Math.ceil(bytes.length / chunkSize) }, (_, chunkIndex) =>
          decoder.push(bytes.subarray(chunkIndex * chunkSize, (chunkIndex + 1) * chunkSize)),
        );
        expect(decoded.flat()).toEqual(frames.toSpliced(corruptedIndex, 1));
      },
    ),
  );
});
