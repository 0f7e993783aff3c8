import { expect, test } from 'vitest';
import { EGI_MODELS, EgiDecoder } from '#core/codecs/egi.ts';
import { parseHex } from '#test/support/wire-bytes.ts';

test('decodes the published vector for packet format 2', () => {
  const block = Buffer.concat([parseHex('0000000000000000 00000000000018B0'), Buffer.alloc(6320)]);
  parseHex('FAFF').copy(block, 16);
  parseHex('6B2BF6FF').copy(block, 16 + 80);
  const packets = new EgiDecoder(2, 0).push(block);
  expect([packets.length, packets[0]!.inputs]).toEqual([5, 0b101]);
  expect(packets[0]!.readEeg(0) * EGI_MODELS.NA400.microvoltsPerCount).toBeCloseTo(-99.99998, 4);
});

test('decodes the published vector for packet format 1', () => {
  const block = Buffer.concat([parseHex('0000000000000000 0000000000000480'), Buffer.alloc(1152)]);
  parseHex('FFFE28').copy(block, 16 + 24);
  block.writeFloatBE(-12.5, 16 + 32 + 4);
  const [packet] = new EgiDecoder(1, 0).push(block);
  expect([packet!.inputs, packet!.netCode, packet!.readEeg(1)]).toEqual([1 << 8, 5, -12.5]);
});
