import { isNumeric, type Chunk, type StreamChunk } from '#core/signal/stream.ts';
import { roundUp } from '#core/base/statistics.ts';

export interface PlotChunk extends Chunk<Float32Array> {
  streamId: number;
}

const HEADER_BYTES = 16;
const getChunkByteLength = (sampleCount: number, values: number): number =>
  HEADER_BYTES + 8 * sampleCount + roundUp(4 * values, 8);

export function getFrameByteLength(chunks: readonly StreamChunk[]): number {
  return chunks
    .filter(isNumeric)
    .reduce((sum, { timesS, values }) => sum + getChunkByteLength(timesS.length, values.length), 0);
}

/**
 * Writes each numeric chunk's stream ID, counts, float64 times and float32 values. `offset` must be a multiple of 8.
 */
export function writeFrame(chunks: readonly StreamChunk[], frame: ArrayBuffer, offset: number): void {
  for (const { streamId, timesS, values } of chunks.filter(isNumeric)) {
    new Uint32Array(frame, offset, 3).set([streamId, timesS.length, values.length]);
    new Float64Array(frame, offset + HEADER_BYTES, timesS.length).set(timesS);
    new Float32Array(frame, offset + HEADER_BYTES + 8 * timesS.length, values.length).set(values);
    offset += getChunkByteLength(timesS.length, values.length);
  }
}

/** Encodes live samples as one binary message. */
export function encodeFrame(chunks: readonly StreamChunk[]): ArrayBuffer {
  const frame = new ArrayBuffer(getFrameByteLength(chunks));
  writeFrame(chunks, frame, 0);
  return frame;
}

export function decodeFrame(frame: ArrayBuffer): PlotChunk[] {
  const chunks: PlotChunk[] = [];
  for (let offset = 0; offset < frame.byteLength;) {
    const [streamId = 0, sampleCount = 0, values = 0] = new Uint32Array(frame, offset, 3);
    const timesS = new Float64Array(frame, offset + HEADER_BYTES, sampleCount);
    chunks.push({ streamId, timesS, values: new Float32Array(frame, offset + HEADER_BYTES + 8 * sampleCount, values) });
    offset += getChunkByteLength(sampleCount, values);
  }
  return chunks;
}
