import { createDataView } from '#core/base/bytes.ts';
import { MessageSplitter, CorruptStreamError } from './framing.ts';

const GUID = [0x8e, 0x45, 0x58, 0x43, 0x96, 0xc9, 0x86, 0x4c, 0xaf, 0x4a, 0x98, 0xbb, 0xf6, 0xc9, 0x14, 0x50];
const HEADER_BYTES = 24;
const MAX_MESSAGE_BYTES = 16e6;
export const RDA_TYPES = { start: 1, int16: 2, stop: 3, float32: 4, keepAlive: 10_000 } as const;
const latin1 = new TextDecoder('latin1');

export interface RdaStart {
  type: 'start';
  rateHz: number;
  labels: string[];
  microvoltsPerCount: number[];
}

export interface RdaData {
  type: 'data';
  block: number;
  /** In microvolts. */
  values: Float32Array;
  markers: { sample: number; text: string }[];
}

export type RdaMessage = RdaStart | RdaData | { type: 'stop' };

function decodeStart(body: Uint8Array): RdaStart {
  const view = createDataView(body);
  if (body.length < 12) throw new CorruptStreamError(`a truncated start message of ${body.length} bytes`);
  const channelCount = view.getUint32(0, true);
  const rateHz = 1e6 / view.getFloat64(4, true);
  const labels = latin1
    .decode(body.subarray(12 + 8 * channelCount))
    .split('\0')
    .slice(0, -1);
  if (channelCount === 0 || labels.length < channelCount || !(rateHz >= 1 && rateHz <= 1e6))
    throw new CorruptStreamError(
      `an invalid start message (${channelCount} channels, ${labels.length} labels, ${rateHz} Hz)`,
    );
  const microvoltsPerCount = Array.from({ length: channelCount }, (_, channel) =>
    view.getFloat64(12 + 8 * channel, true),
  );
  return { type: 'start', rateHz, labels: labels.slice(0, channelCount), microvoltsPerCount };
}

function decodeData(body: Uint8Array, valueBytes: number, { microvoltsPerCount }: RdaStart): RdaData {
  const view = createDataView(body);
  const channelCount = microvoltsPerCount.length;
  const sampleCount = body.length < 12 ? Infinity : view.getUint32(4, true);
  let offset = 12 + sampleCount * channelCount * valueBytes;
  if (offset > body.length) throw new CorruptStreamError(`a truncated data block of ${body.length} bytes`);
  const values = new Float32Array(sampleCount * channelCount);
  for (let index = 0; index < values.length; index++) {
    const count = valueBytes === 2 ? view.getInt16(12 + 2 * index, true) : view.getFloat32(12 + 4 * index, true);
    values[index] = count * microvoltsPerCount[index % channelCount]!;
  }
  const markers: RdaData['markers'] = [];
  for (let remainingCount = view.getUint32(8, true); remainingCount > 0; remainingCount--) {
    const size = offset + 16 > body.length ? 0 : view.getUint32(offset, true);
    if (size < 16 || offset + size > body.length)
      throw new CorruptStreamError(`an invalid marker (size ${size} at offset ${offset})`);
    const texts = latin1.decode(body.subarray(offset + 16, offset + size)).split('\0');
    markers.push({ sample: view.getInt32(offset + 4, true), text: texts.filter(Boolean).join('/') });
    offset += size;
  }
  if (offset !== body.length)
    throw new CorruptStreamError(`a data block of ${body.length} bytes whose content ends at offset ${offset}`);
  return { type: 'data', block: view.getUint32(0, true), values, markers };
}

/** Decodes Brain Products' Remote Data Access. It ignores other message types, and data before a start message. */
export class RdaDecoder {
  private start: RdaStart | undefined;
  private readonly splitter = new MessageSplitter(HEADER_BYTES, (header) => {
    const size = header.getUint32(16, true);
    if (GUID.some((byte, index) => header.getUint8(index) !== byte) || size < HEADER_BYTES || size > MAX_MESSAGE_BYTES)
      throw new CorruptStreamError(`a header that is not Remote Data Access (wrong GUID, or invalid size ${size})`);
    return size;
  });

  *push(bytes: Uint8Array): Generator<RdaMessage> {
    for (const message of this.splitter.push(bytes)) {
      const type = createDataView(message).getUint32(20, true);
      const body = message.subarray(HEADER_BYTES);
      if (type === RDA_TYPES.start) {
        this.start = decodeStart(body);
        yield this.start;
      } else if (type === RDA_TYPES.stop) yield { type: 'stop' };
      else if (this.start && (type === RDA_TYPES.int16 || type === RDA_TYPES.float32))
        yield decodeData(body, type === RDA_TYPES.int16 ? 2 : 4, this.start);
    }
  }
}

export function encodeRda(type: number, ...parts: (ArrayBufferView | string)[]): Uint8Array {
  const pieces = parts.map((part) =>
    typeof part === 'string'
      ? new TextEncoder().encode(part)
      : new Uint8Array(part.buffer, part.byteOffset, part.byteLength),
  );
  const bytes = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, HEADER_BYTES));
  bytes.set(GUID);
  bytes.set(new Uint8Array(Uint32Array.of(bytes.length, type).buffer), GUID.length);
  let offset = HEADER_BYTES;
  for (const piece of pieces) {
    bytes.set(piece, offset);
    offset += piece.length;
  }
  return bytes;
}
