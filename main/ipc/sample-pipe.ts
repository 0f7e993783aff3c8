import type { Readable, Writable } from 'node:stream';
import { decodeFrame, getFrameByteLength, writeFrame, type PlotChunk } from '#core/api/frames.ts';
import type { StreamChunk } from '#core/signal/stream.ts';

// The live feed uses a dedicated pipe: at high sampling rates, Node's IPC channel costs as much CPU as recording does.

/** The size of the length prefix, padded to keep the frame 8-byte aligned. */
const PREFIX_BYTES = 8;
/** Two seconds of 128 channels at 16 kHz. With a larger backlog the station has stalled, and chunks are dropped. */
const MAX_UNSENT_BYTES = 16e6;
/** The buffer of a larger frame, which occurs only after a stall, is not reused. */
const MAX_REUSED_BYTES = 2e6;

/** Builds each frame in the same buffer, unless the pipe still holds the previous one. */
export class FeedSender {
  private buffer = new ArrayBuffer(0);
  private frameByteCount = 0;

  constructor(private readonly pipe: Writable) {
    // A broken pipe means that the station has exited, which also ends this process.
    pipe.on('error', () => undefined);
  }

  /** Copies `chunk`, so the caller may overwrite its arrays. */
  addChunk(chunk: StreamChunk): void {
    const offset = PREFIX_BYTES + this.frameByteCount;
    const chunkByteCount = getFrameByteLength([chunk]);
    if (chunkByteCount === 0 || this.pipe.writableLength > MAX_UNSENT_BYTES) return;
    const end = offset + chunkByteCount;
    if (this.frameByteCount === 0 && this.pipe.writableLength > 0) this.buffer = new ArrayBuffer(end);
    if (this.buffer.byteLength < end)
      this.buffer = this.buffer.transferToFixedLength(end + Math.min(end, MAX_REUSED_BYTES));
    writeFrame([chunk], this.buffer, offset);
    this.frameByteCount += chunkByteCount;
  }

  sendFrame(): void {
    const { frameByteCount } = this;
    this.frameByteCount = 0;
    if (frameByteCount === 0) return;
    new DataView(this.buffer).setUint32(0, frameByteCount, true);
    this.pipe.write(Buffer.from(this.buffer, 0, PREFIX_BYTES + frameByteCount));
    if (frameByteCount > MAX_REUSED_BYTES) this.buffer = new ArrayBuffer(0);
  }
}

export function receiveFeed(pipe: Readable, receive: (chunks: PlotChunk[]) => void): void {
  const prefix = Buffer.alloc(PREFIX_BYTES);
  let target = prefix;
  let filledByteCount = 0;
  pipe.on('error', () => undefined);
  pipe.on('data', (bytes: Buffer) => {
    for (let offset = 0; offset < bytes.length;) {
      const copiedByteCount = bytes.copy(target, filledByteCount, offset);
      offset += copiedByteCount;
      filledByteCount += copiedByteCount;
      if (filledByteCount < target.length) return;
      const completed = target;
      target = completed === prefix ? Buffer.allocUnsafeSlow(prefix.readUInt32LE()) : prefix;
      filledByteCount = 0;
      if (completed !== prefix) receive(decodeFrame(completed.buffer));
    }
  });
}
