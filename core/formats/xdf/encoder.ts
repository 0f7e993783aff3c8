import { isNumeric, type Chunk, type NumericValues, type StreamInfo } from '#core/signal/stream.ts';
import type { ClockOffset } from '#core/time/clock-fit.ts';
import { createDataView } from '#core/base/bytes.ts';
import { buildInfoXml, buildStreamXml } from './header.ts';

export const XDF_MAGIC = 'XDF:';
export const TAGS = {
  fileHeader: 1,
  streamHeader: 2,
  samples: 3,
  clockOffset: 4,
  boundary: 5,
  streamFooter: 6,
} as const;
export const BOUNDARY = [
  0x43, 0xa5, 0x46, 0xdc, 0xcb, 0xf5, 0x41, 0x0f, 0xb3, 0x0e, 0xd5, 0x46, 0x73, 0x83, 0xcb, 0xe4,
];
/** A length field is one byte that gives its size, followed here always by a uint32. */
const LENGTH_BYTES = 5;
const TIMESTAMP_BYTES = 9;
const utf8 = new TextEncoder();

/** The fields of an XDF stream footer. */
export interface StreamFooter {
  first_timestamp: number;
  last_timestamp: number;
  sample_count: number;
}

/** Encodes an XDF file sequentially. `emit` receives each complete chunk and may retain it. */
export class XdfEncoder {
  readonly footers: Map<number, StreamFooter>;
  /** Allocates a chunk's bytes, which need not be zeroed. */
  allocate = (length: number): Uint8Array => new Uint8Array(length);
  /** Omits timestamps that a reader can derive exactly from the rate. They can be most of a file's size. */
  omitsEvenTimestamps = false;
  private readonly periodsS = new Map<number, number>();

  /** With `existingFooters`, it appends to a file that already has those streams. */
  constructor(
    private readonly emit: (bytes: Uint8Array) => void,
    startedAt: string | undefined,
    existingFooters?: Iterable<readonly [streamId: number, footer: StreamFooter]>,
  ) {
    this.footers = new Map(existingFooters);
    if (existingFooters) return;
    emit(utf8.encode(XDF_MAGIC));
    this.emitBytes(TAGS.fileHeader, undefined, utf8.encode(buildInfoXml({ version: '1.0', datetime: startedAt })));
  }

  addStream(streamId: number, stream: StreamInfo): void {
    this.footers.set(streamId, { first_timestamp: 0, last_timestamp: 0, sample_count: 0 });
    if (this.omitsEvenTimestamps && stream.rateHz > 0) this.periodsS.set(streamId, 1 / stream.rateHz);
    this.emitBytes(TAGS.streamHeader, streamId, utf8.encode(buildStreamXml(stream)));
  }

  addSamples(streamId: number, chunk: Chunk): void {
    const { timesS } = chunk;
    if (timesS.length === 0) return;
    const footer = this.footers.get(streamId)!;
    if (footer.sample_count === 0) footer.first_timestamp = timesS[0]!;
    footer.last_timestamp = timesS.at(-1)!;
    footer.sample_count += timesS.length;
    if (isNumeric(chunk)) this.emitNumbers(streamId, chunk);
    else this.emitStrings(streamId, chunk as Chunk<string[]>);
  }

  addClockOffset(streamId: number, { sourceTimeS, offsetS }: ClockOffset): void {
    this.emitBytes(TAGS.clockOffset, streamId, new Uint8Array(Float64Array.of(sourceTimeS, offsetS).buffer));
  }

  /** Writes a boundary chunk, at which a reader can resynchronise after corruption. */
  addBoundary(): void {
    this.emitBytes(TAGS.boundary, undefined, Uint8Array.from(BOUNDARY));
  }

  finish(): void {
    for (const [streamId, footer] of this.footers)
      this.emitBytes(TAGS.streamFooter, streamId, utf8.encode(buildInfoXml(footer)));
  }

  private emitNumbers(streamId: number, { timesS, values }: Chunk<NumericValues>): void {
    const rowBytes = (values.byteLength / timesS.length) | 0;
    const source = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    const periodS = this.periodsS.get(streamId) ?? NaN;
    const count = timesS.length;
    let omittedCount = 0;
    for (let sample = 1; periodS > 0 && sample < count; sample++)
      if (timesS[sample] === timesS[sample - 1]! + periodS) omittedCount++;
    const size = LENGTH_BYTES + count * TIMESTAMP_BYTES - omittedCount * (TIMESTAMP_BYTES - 1) + source.length;
    this.emitChunk(TAGS.samples, streamId, size, (bytes, view, start) => {
      let offset = writeLength(view, start, count);
      // Narrow rows are copied as int32 values. Wide rows are staged at the chunk's end and moved with `copyWithin`,
      // which avoids a view per row.
      const stagingOffset = bytes.length - source.length;
      const int32Values =
        rowBytes < 96 ? new Int32Array(values.buffer, values.byteOffset, source.length / 4) : undefined;
      if (!int32Values) bytes.set(source, stagingOffset);
      for (let sample = 0, valueIndex = 0, expectedTimeS = NaN; sample < count; sample++) {
        const timeS = timesS[sample]!;
        if (timeS === expectedTimeS) bytes[offset++] = 0;
        else offset = writeTimestamp(view, offset, timeS);
        expectedTimeS = timeS + periodS;
        const end = offset + rowBytes;
        if (int32Values) for (; offset < end; offset += 4) view.setInt32(offset, int32Values[valueIndex++]!, true);
        else bytes.copyWithin(offset, stagingOffset + sample * rowBytes, stagingOffset + (sample + 1) * rowBytes);
        offset = end;
      }
    });
  }

  private emitStrings(streamId: number, { timesS, values }: Chunk<string[]>): void {
    const texts = values.map((value) => utf8.encode(value));
    const channelCount = values.length / timesS.length;
    const size = texts.reduce(
      (sum, text) => sum + LENGTH_BYTES + text.length,
      LENGTH_BYTES + timesS.length * TIMESTAMP_BYTES,
    );
    this.emitChunk(TAGS.samples, streamId, size, (bytes, view, start) => {
      let offset = writeLength(view, start, timesS.length);
      texts.forEach((text, index) => {
        if (index % channelCount === 0) offset = writeTimestamp(view, offset, timesS[index / channelCount]!);
        offset = writeLength(view, offset, text.length);
        bytes.set(text, offset);
        offset += text.length;
      });
    });
  }

  private emitBytes(tag: number, streamId: number | undefined, content: Uint8Array): void {
    this.emitChunk(tag, streamId, content.length, (bytes, _, start) => bytes.set(content, start));
  }

  private emitChunk(
    tag: number,
    streamId: number | undefined,
    contentBytes: number,
    fill: (bytes: Uint8Array, view: DataView, start: number) => void,
  ): void {
    const start = LENGTH_BYTES + 2 + (streamId === undefined ? 0 : 4);
    const bytes = this.allocate(start + contentBytes);
    const view = createDataView(bytes);
    view.setUint16(writeLength(view, 0, bytes.length - LENGTH_BYTES), tag, true);
    if (streamId !== undefined) view.setUint32(start - 4, streamId, true);
    fill(bytes, view, start);
    this.emit(bytes);
  }
}

function writeLength(view: DataView, offset: number, length: number): number {
  view.setUint8(offset, 4);
  view.setUint32(offset + 1, length, true);
  return offset + LENGTH_BYTES;
}

function writeTimestamp(view: DataView, offset: number, timeS: number): number {
  view.setUint8(offset, 8);
  view.setFloat64(offset + 1, timeS, true);
  return offset + TIMESTAMP_BYTES;
}
