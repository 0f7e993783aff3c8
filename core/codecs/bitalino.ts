import { FrameAligner } from './framing.ts';

export const BITALINO_COMMANDS = { stop: 0xff, version: 0x07 } as const;
export const BITALINO_RATE_COMMANDS = new Map([
  [1, 0x03],
  [10, 0x43],
  [100, 0x83],
  [1000, 0xc3],
]);

export const encodeStartCommand = (ports: readonly number[]): number =>
  ports.reduce((byte, port) => byte | (4 << port), 1);

export interface BitalinoFrame {
  /** 0 to 15. */
  sequence: number;
  /** I1, I2, O1 and O2, with I1 as the highest bit. */
  digital: number;
  /** All on a 10-bit scale, although the fifth and sixth channel carry only their top 6 bits. */
  counts: number[];
}

const FRAME_BYTES = [3, 4, 6, 7, 8, 8];
const getBitDepth = (channel: number): number => (channel < 4 ? 10 : 6);

/** CRC-4 with the polynomial x⁴ + x + 1. The frame's checksum bits are read as zero. */
function computeChecksum(frame: Uint8Array): number {
  let remainder = 0;
  frame.forEach((stored, index) => {
    const byte = index === frame.length - 1 ? stored & 0xf0 : stored;
    for (let bit = 7; bit >= 0; bit--) {
      remainder = (remainder << 1) | ((byte >> bit) & 1);
      if (remainder & 0x10) remainder ^= 0x13;
    }
  });
  return remainder;
}

export function encodeFrame({ sequence, digital, counts }: BitalinoFrame): Uint8Array {
  const frame = new Uint8Array(FRAME_BYTES[counts.length - 1]!);
  let position = frame.length * 8;
  const writeBits = (value: number, bitCount: number): void => {
    for (let bit = bitCount - 1; bit >= 0; bit--) {
      position--;
      frame[position >> 3]! |= ((value >> bit) & 1) << (position & 7);
    }
  };
  writeBits(sequence << 4, 8);
  writeBits(digital, 4);
  counts.forEach((count, channel) => writeBits(count >> (10 - getBitDepth(channel)), getBitDepth(channel)));
  frame[frame.length - 1]! |= computeChecksum(frame);
  return frame;
}

export function decodeFrame(frame: Uint8Array, channelCount: number): BitalinoFrame | undefined {
  let position = frame.length * 8;
  const readBits = (bitCount: number): number => {
    let value = 0;
    for (let bit = 0; bit < bitCount; bit++) {
      position--;
      value = (value << 1) | ((frame[position >> 3]! >> (position & 7)) & 1);
    }
    return value;
  };
  const sequence = readBits(4);
  if (readBits(4) !== computeChecksum(frame)) return undefined;
  const digital = readBits(4);
  const counts = Array.from(
    { length: channelCount },
    (_, channel) => readBits(getBitDepth(channel)) << (10 - getBitDepth(channel)),
  );
  return { sequence, digital, counts };
}

/** The protocol has no sync byte, and a misaligned frame passes the 4-bit checksum with probability 1/16. */
export class BitalinoDecoder extends FrameAligner<BitalinoFrame> {
  constructor(channelCount: number) {
    const decode = (frame: Uint8Array): BitalinoFrame | undefined => decodeFrame(frame, channelCount);
    super({ frameBytes: FRAME_BYTES[channelCount - 1]!, counterRange: 16, framesToAlign: 4, decode });
  }
}
