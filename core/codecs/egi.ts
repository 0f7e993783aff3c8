import { createDataView } from '#core/base/bytes.ts';
import { MessageSplitter, CorruptStreamError } from './framing.ts';

export const EGI_MODELS = {
  NA300: { microvoltsPerCount: 0.0244140625, delayMs: { 250: 36, 500: 18, 1000: 8 } },
  NA400: { microvoltsPerCount: 0.000155220429, delayMs: { 250: 112, 500: 66, 1000: 36 } },
  NA410: { microvoltsPerCount: 0.00009636188, delayMs: { 250: 76, 500: 34, 1000: 13 } },
} as const;
export type EgiModel = keyof typeof EGI_MODELS;
export const EGI_RATES_HZ = [250, 500, 1000, 2000, 4000, 8000] as const;
/** At lower sample rates, packets are repeated to reach this rate. */
export const EGI_MIN_PACKET_RATE_HZ = 1000;

/** Also identifies the emulator's streams in stored recordings, so it must not change. */
export const EGI_EMULATOR_SERIAL = 'A00000000';

export type PacketFormat = 1 | 2;
const PACKET_BYTES = { 1: 1152, 2: 1264 };
const HEADER_BYTES = 16;
const MAX_BLOCK_BYTES = 16e6;
/** Electrode counts, indexed by net code. */
const NET_SIZES = [64, 128, 256, 32, 64, 128, 256, 32, 64, 128, 256];

export const getNetSize = (netCode: number): number | undefined => NET_SIZES[netCode];

export interface EgiPacket {
  /** Bit 0 is set while DIN 1 is active. */
  inputs: number;
  netCode: number;
  /** `counter` and `timeUs` are NaN in format 1. */
  counter: number;
  timeUs: number;
  /** In counts, although format 1 encodes them as floats. */
  readEeg(channel: number): number;
}

function decodePacket(view: DataView, offset: number, format: PacketFormat): EgiPacket {
  if (format === 1) {
    const inputs = ~view.getUint16(offset + 24, true) & 0xffff;
    const netCode = (view.getUint8(offset + 26) >> 3) & 15;
    return {
      inputs,
      netCode,
      counter: NaN,
      timeUs: NaN,
      readEeg: (channel) => view.getFloat32(offset + 32 + 4 * channel),
    };
  }
  return {
    inputs: ~view.getUint16(offset, true) & 0xffff,
    counter: Number(view.getBigUint64(offset + 25, true)),
    timeUs: Number(view.getBigUint64(offset + 33, true)),
    netCode: view.getUint8(offset + 41),
    readEeg: (channel) => view.getInt32(offset + 80 + 4 * channel, true),
  };
}

export function encodeBlock(packets: readonly EgiPacket[], channelCount: number, format: PacketFormat): Uint8Array {
  const bytes = new Uint8Array(HEADER_BYTES + packets.length * PACKET_BYTES[format]);
  const view = createDataView(bytes);
  view.setUint32(12, bytes.length - HEADER_BYTES);
  packets.forEach((packet, index) => {
    const offset = HEADER_BYTES + index * PACKET_BYTES[format];
    view.setUint16(format === 1 ? offset + 24 : offset, ~packet.inputs, true);
    for (let channel = 0; channel < channelCount; channel++) {
      if (format === 1) view.setFloat32(offset + 32 + 4 * channel, packet.readEeg(channel));
      else view.setInt32(offset + 80 + 4 * channel, Math.round(packet.readEeg(channel)), true);
    }
    if (format === 1) return view.setUint8(offset + 26, packet.netCode << 3);
    view.setBigUint64(offset + 25, BigInt(packet.counter), true);
    view.setBigUint64(offset + 33, BigInt(Math.round(packet.timeUs)), true);
    view.setUint8(offset + 41, packet.netCode);
  });
  return bytes;
}

/** Decodes the stream from Amp Server's data port. */
export class EgiDecoder {
  private readonly splitter: MessageSplitter;

  constructor(
    private readonly format: PacketFormat,
    amplifierId: number,
  ) {
    this.splitter = new MessageSplitter(HEADER_BYTES, (header) => {
      const length = Number(header.getBigUint64(8));
      if (
        header.getBigInt64(0) !== BigInt(amplifierId) ||
        length > MAX_BLOCK_BYTES ||
        length % PACKET_BYTES[format] !== 0
      )
        throw new CorruptStreamError(`an invalid block header (amplifier ${header.getBigInt64(0)}, length ${length})`);
      return HEADER_BYTES + length;
    });
  }

  push(bytes: Uint8Array): EgiPacket[] {
    const packets: EgiPacket[] = [];
    for (const block of this.splitter.push(bytes)) {
      const view = createDataView(block);
      for (let offset = HEADER_BYTES; offset < block.length; offset += PACKET_BYTES[this.format])
        packets.push(decodePacket(view, offset, this.format));
    }
    return packets;
  }
}

const hasDifferentEeg = (first: EgiPacket, second: EgiPacket): boolean =>
  Array.from({ length: 32 }).some((_, channel) => first.readEeg(channel) !== second.readEeg(channel));

/** Infers the sample rate, which the amplifier does not report. Returns undefined if no supported rate matches. */
export function inferRateHz(packets: readonly EgiPacket[]): number | undefined {
  const first = packets[0]!;
  const last = packets.at(-1)!;
  const changeCount = packets.filter(
    (packet, index) => index > 0 && hasDifferentEeg(packet, packets[index - 1]!),
  ).length;
  const measuredHz = Number.isNaN(first.counter)
    ? (EGI_MIN_PACKET_RATE_HZ * changeCount) / packets.length
    : (1e6 * (last.counter - first.counter)) / (last.timeUs - first.timeUs);
  return EGI_RATES_HZ.find((rateHz) => Math.abs(measuredHz / rateHz - 1) < 0.2);
}

export const formatEgiCommand = (name: string, amplifierId: number, value = 0, channel = 0): string =>
  `(sendCommand cmd_${name} ${amplifierId} ${channel} ${value})\n`;

/** Returns one field of a reply, such as `amp_type`. */
export const getReplyField = (reply: string, name: string): string | undefined =>
  new RegExp(`\\(${name} ([^()]*)\\)`).exec(reply)?.[1];
