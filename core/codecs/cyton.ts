import { createDataView } from '#core/base/bytes.ts';
import { FrameAligner } from './framing.ts';

export const CYTON_PACKET_RATE_HZ = 250;
/** At the default gain of 24. */
export const CYTON_MICROVOLTS_PER_COUNT = 4.5e6 / 24 / (2 ** 23 - 1);
export const CYTON_G_PER_COUNT = 0.000125;
/** The characters that identify the 16 channels in commands. */
export const CYTON_CHANNEL_KEYS = '12345678QWERTYUI';
/** The lead-off current, and the resistor that the board puts in series with each electrode. */
export const CYTON_LEAD_OFF = { frequencyHz: 31.25, nanoamperes: 6, seriesKiloohms: 2.2 };
const PACKET_BYTES = 33;

export interface CytonPacket {
  sequence: number;
  counts: number[];
  /** Present only when the accelerometer has a new reading. */
  acceleration?: number[];
}

export function encodeCyton({ sequence, counts, acceleration = [] }: CytonPacket): Uint8Array {
  const bytes = new Uint8Array(PACKET_BYTES);
  bytes.set([0xa0, sequence, ...counts.flatMap((count) => [count >> 16, count >> 8, count])]);
  bytes.set(
    acceleration.flatMap((count) => [count >> 8, count]),
    26,
  );
  bytes[32] = 0xc0;
  return bytes;
}

const isFramed = (bytes: Uint8Array, offset: number): boolean =>
  bytes[offset] === 0xa0 && bytes[offset + 32]! >> 4 === 0xc;

/** There is no checksum, so a packet is accepted only if the next packet is also correctly framed. */
function decodeCyton(bytes: Uint8Array): CytonPacket | undefined {
  if (!isFramed(bytes, 0) || !isFramed(bytes, PACKET_BYTES)) return undefined;
  const view = createDataView(bytes);
  const counts = Array.from({ length: 8 }, (_, channel) => view.getInt32(2 + 3 * channel) >> 8);
  const acceleration = [26, 28, 30].map((offset) => view.getInt16(offset));
  const packet = { sequence: bytes[1]!, counts };
  return bytes[32] === 0xc0 && acceleration.some(Boolean) ? { ...packet, acceleration } : packet;
}

/** Decodes complete samples. With a Daisy, an odd packet and the next even packet form one, numbered 0 to 127. */
export class CytonDecoder {
  private readonly aligner = new FrameAligner({
    frameBytes: PACKET_BYTES,
    checkedBytes: 2 * PACKET_BYTES,
    counterRange: 256,
    framesToAlign: 2,
    decode: decodeCyton,
  });
  private previous: CytonPacket | undefined;

  constructor(private readonly hasDaisy: boolean) {}

  push(bytes: Uint8Array): CytonPacket[] {
    const packets = this.aligner.push(bytes);
    if (!this.hasDaisy) return packets;
    return packets.flatMap((second) => {
      const first = this.previous;
      this.previous = second;
      if (second.sequence % 2 === 1 || first?.sequence !== (second.sequence + 255) % 256) return [];
      return { ...first, ...second, sequence: first.sequence >> 1, counts: [...first.counts, ...second.counts] };
    });
  }
}
