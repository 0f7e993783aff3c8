import { expect, test } from 'vitest';
import { CYTON_G_PER_COUNT, CYTON_MICROVOLTS_PER_COUNT, CytonDecoder, encodeCyton } from '#core/codecs/cyton.ts';
import { expectClose } from '#test/support/signals.ts';
import { parseHex } from '#test/support/wire-bytes.ts';

test('decodes the published packet', () => {
  const formatPacket = (counter: string) => `A0 ${counter} 000001 FFFFFF 7FFFFF ${'00'.repeat(15)} 1F40 0000 0000 C0`;
  const [{ counts, acceleration } = { counts: [] }] = new CytonDecoder(false).push(
    parseHex(['00', '01', '02'].map(formatPacket).join('')),
  );
  expectClose(
    counts.slice(0, 3).map((count) => count * CYTON_MICROVOLTS_PER_COUNT),
    [0.0223517, -0.0223517, 187500],
    1e-6,
  );
  expect(acceleration![0]! * CYTON_G_PER_COUNT).toBe(1);
});

test('with a Daisy, odd packets contain channels 1 to 8', () => {
  const packets = [0, 1, 2, 3, 4, 5].map((sequence) => encodeCyton({ sequence, counts: Array(8).fill(sequence) }));
  const samples = new CytonDecoder(true).push(Buffer.concat(packets));
  expect(samples.map(({ sequence, counts }) => [sequence, counts[0], counts[8]])).toEqual([
    [0, 1, 2],
    [1, 3, 4],
  ]);
});
