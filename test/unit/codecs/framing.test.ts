import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ActiviewDecoder, encodeActiview } from '#core/codecs/actiview.ts';
import { BitalinoDecoder, encodeFrame } from '#core/codecs/bitalino.ts';
import { CytonDecoder, encodeCyton } from '#core/codecs/cyton.ts';
import { E4Decoder } from '#core/codecs/e4.ts';
import { EgiDecoder, encodeBlock } from '#core/codecs/egi.ts';
import { CorruptStreamError } from '#core/codecs/framing.ts';
import { OpenSignalsDecoder } from '#core/codecs/opensignals.ts';
import { RdaDecoder, encodeRda } from '#core/codecs/rda.ts';
import { RDA_START } from '#test/support/wire-bytes.ts';

const SAMPLE_NUMBERS = Array.from({ length: 40 }, (_, index) => index + 1);
const decodeLatin1 = (bytes: Uint8Array) => Buffer.from(bytes).toString('latin1');
const createEgiCodec = (format: 1 | 2) => ({
  name: `Amp Server format ${format}`,
  encode: (number: number) =>
    encodeBlock([{ inputs: 0, netCode: 5, counter: number, timeUs: 0, readEeg: () => number }], 256, format),
  createDecoder:
    (decoder = new EgiDecoder(format, 0)) =>
    (bytes: Uint8Array) =>
      decoder.push(bytes).map((item) => [item.readEeg(0), item.readEeg(255)]),
  checkedOffsets: [0, 7, 8, 13, 15],
});
/** Sample n has the value n in every channel. `checkedOffsets` lists the byte offsets at which corruption is detectable. */
const CODECS: {
  name: string;
  encode: (number: number) => Uint8Array;
  createDecoder: () => (bytes: Uint8Array) => number[][];
  checkedOffsets: number[];
  head?: Uint8Array;
}[] = [
  createEgiCodec(1),
  createEgiCodec(2),
  {
    name: 'RDA',
    head: RDA_START,
    encode: (number) => encodeRda(4, Uint32Array.of(number, 1, 0), Float32Array.of(10 * number, 10 * number)),
    createDecoder:
      (decoder = new RdaDecoder()) =>
      (bytes) =>
        [...decoder.push(bytes)].flatMap((item) => (item.type === 'data' ? [[...item.values]] : [])),
    checkedOffsets: [0, 15, 16, 19, 28, 32],
  },
  {
    name: 'ActiView',
    encode: (number) => encodeActiview([number, number]),
    createDecoder:
      (decoder = new ActiviewDecoder(1)) =>
      (bytes) =>
        [...decoder.push(bytes)].map((count) => [count]),
    checkedOffsets: [],
  },
  {
    name: 'Cyton',
    encode: (sequence) => encodeCyton({ sequence, counts: Array(8).fill(sequence) }),
    createDecoder:
      (decoder = new CytonDecoder(false)) =>
      (bytes) =>
        decoder.push(bytes).map(({ sequence, counts }) => [sequence, ...counts]),
    checkedOffsets: [0, 1, 32],
  },
  {
    name: 'BITalino',
    encode: (number) => encodeFrame({ sequence: number % 16, digital: 0, counts: [number, number, number] }),
    createDecoder:
      (decoder = new BitalinoDecoder(3)) =>
      (bytes) =>
        decoder.push(bytes).map(({ counts }) => counts),
    checkedOffsets: [0, 1, 2, 3, 4, 5],
  },
  {
    name: 'OpenSignals',
    encode: (number) => Buffer.from(`{"returnCode": 0, "returnData": {"00:07": [[${number}, ${number}, ${number}]]}}`),
    createDecoder:
      (decoder = new OpenSignalsDecoder()) =>
      (bytes) =>
        decoder.push(decodeLatin1(bytes)).flatMap(({ rows = [] }) => rows),
    checkedOffsets: [0, 1, 32, 42, 43, 44],
  },
  {
    name: 'E4',
    encode: (number) => Buffer.from(`E4_Bvp ${1680442000 + number},5 ${number}\r\n`),
    createDecoder:
      (decoder = new E4Decoder()) =>
      (bytes) =>
        decoder.push(decodeLatin1(bytes)).samples.map(({ unixTimeS, values }) => [unixTimeS - 1680442000.5, ...values]),
    checkedOffsets: [0, 4, 6, 7, 17, 19],
  },
];

describe.for(CODECS)(
  'the $name decoder',
  ({ name, encode, createDecoder, checkedOffsets, head = new Uint8Array() }) => {
    const messages = SAMPLE_NUMBERS.map(encode);
    const encoded = Buffer.concat([head, ...messages]);
    const getMessageOffset = (index: number) =>
      messages.slice(0, index).reduce((sum, { length }) => sum + length, head.length);
    const decode = (bytes: Uint8Array, chunkSize: number) => {
      const push = createDecoder();
      const rows: number[][] = [];
      try {
        for (let offset = 0; offset < bytes.length; offset += chunkSize)
          rows.push(...push(bytes.subarray(offset, offset + chunkSize)));
      } catch (error) {
        if (!(error instanceof CorruptStreamError)) throw error;
      }
      return rows;
    };
    const expectOnlyValidSamples = (rows: number[][]) => {
      expect(rows.filter((row) => !SAMPLE_NUMBERS.includes(row[0]!) || row.some((value) => value !== row[0]))).toEqual(
        [],
      );
      expect(rows.map(([number]) => number)).toEqual(
        [...new Set(rows.map(([number]) => number!))].sort((a, b) => a - b),
      );
    };
    const chunkSizes = fc.integer({ min: 1 + (encoded.length >> 10), max: 3000 });

    test('gives the same samples for any chunk size', async () => {
      const expected = decode(encoded, encoded.length);
      expect(expected.length).toBeGreaterThanOrEqual(SAMPLE_NUMBERS.length - 1);
      await fc.assert(
        fc.property(chunkSizes, (chunkSize) => {
          expect(decode(encoded, chunkSize)).toEqual(expected);
        }),
        { numRuns: 30 },
      );
    });

    test('gives bounded output for arbitrarily corrupted input', async () => {
      await fc.assert(
        fc.property(
          chunkSizes,
          fc.nat(encoded.length),
          fc.nat(100),
          fc.uint8Array({ maxLength: 60 }),
          (chunkSize, offset, deleteCount, inserted) => {
            const rows = decode(
              Buffer.concat([encoded.subarray(0, offset), inserted, encoded.subarray(offset + deleteCount)]),
              chunkSize,
            );
            expect(rows.length).toBeLessThan(3 * SAMPLE_NUMBERS.length);
          },
        ),
      );
    });

    test('drops a message with detectable corruption', async ({ skip }) => {
      skip(checkedOffsets.length === 0, 'the protocol has no framing that reveals corruption');
      await fc.assert(
        fc.property(
          chunkSizes,
          fc.integer({ min: 10, max: 30 }),
          fc.constantFrom(...checkedOffsets),
          (chunkSize, index, byte) => {
            const bytes = Buffer.from(encoded);
            bytes[getMessageOffset(index) + byte]! ^= 0x40;
            const rows = decode(bytes, chunkSize);
            expectOnlyValidSamples(rows);
            expect(rows.map(([number]) => number)).not.toContain(SAMPLE_NUMBERS[index]);
          },
        ),
      );
    });

    test('drops a packet with missing bytes', async ({ skip }) => {
      skip(name === 'BITalino', 'a 4-bit CRC accepts one spliced frame in 16');
      skip(name !== 'Cyton', 'the protocol runs over TCP, which drops no bytes');
      await fc.assert(
        fc.property(
          chunkSizes,
          fc.integer({ min: 200, max: 900 }),
          fc.integer({ min: 1, max: 32 }),
          (chunkSize, offset, deleteCount) =>
            expectOnlyValidSamples(
              decode(Buffer.concat([encoded.subarray(0, offset), encoded.subarray(offset + deleteCount)]), chunkSize),
            ),
        ),
      );
    });
  },
);
