import { createDataView } from '#core/base/bytes.ts';

export function concatBytes(first: Uint8Array, second: Uint8Array): Uint8Array {
  if (first.length === 0) return second;
  const bytes = new Uint8Array(first.length + second.length);
  bytes.set(first);
  bytes.set(second, first.length);
  return bytes;
}

/** The device sent invalid data. The connection is reopened, which leaves a gap in the recording. */
export class CorruptStreamError extends Error {
  constructor(description: string, options?: ErrorOptions) {
    super(`it sent ${description}`, options);
  }
}

/** Splits a byte stream into length-prefixed messages. `getMessageSize` throws for an invalid header. */
export class MessageSplitter {
  private pending: Uint8Array = new Uint8Array();

  constructor(
    private readonly headerBytes: number,
    private readonly getMessageSize: (header: DataView) => number,
  ) {}

  *push(bytes: Uint8Array): Generator<Uint8Array> {
    this.pending = concatBytes(this.pending, bytes);
    for (let size = this.peekMessageSize(0); size <= this.pending.length;) {
      // Bytes missing from a message are detected only by validating the next header.
      const nextSize = this.peekMessageSize(size);
      const message = this.pending.subarray(0, size);
      this.pending = this.pending.subarray(size);
      size = nextSize;
      yield message;
    }
  }

  private peekMessageSize(start: number): number {
    return start + this.headerBytes > this.pending.length
      ? Infinity
      : this.getMessageSize(createDataView(this.pending.subarray(start)));
  }
}

export interface FrameLayout<Frame> {
  frameBytes: number;
  /** The number of bytes that `decode` needs, if more than `frameBytes`. */
  checkedBytes?: number;
  counterRange: number;
  /** The number of consecutive valid frames needed for alignment, since a misaligned frame can pass by chance. */
  framesToAlign: number;
  decode(bytes: Uint8Array): Frame | undefined;
}

/** Splits a serial stream into numbered fixed-size frames. After corruption it advances bytewise to realign. */
export class FrameAligner<Frame extends { sequence: number }> {
  private pending: Uint8Array = new Uint8Array();
  private expectedSequence: number | undefined;

  constructor(private readonly layout: FrameLayout<Frame>) {}

  push(bytes: Uint8Array): Frame[] {
    const { frameBytes, checkedBytes = frameBytes, counterRange, framesToAlign } = this.layout;
    const buffer = concatBytes(this.pending, bytes);
    const decodeFrameAt = (start: number): Frame | undefined =>
      this.layout.decode(buffer.subarray(start, start + checkedBytes));
    const frames: Frame[] = [];
    let start = 0;
    while (start + checkedBytes <= buffer.length) {
      const frame = decodeFrameAt(start);
      if (frame && frame.sequence === this.expectedSequence) {
        frames.push(frame);
        this.expectedSequence = (frame.sequence + 1) % counterRange;
        start += frameBytes;
        continue;
      }
      this.expectedSequence = undefined;
      if (start + (framesToAlign - 1) * frameBytes + checkedBytes > buffer.length) break;
      const isAligned = Array.from({ length: framesToAlign }).every(
        (_, frameIndex) =>
          frame &&
          decodeFrameAt(start + frameIndex * frameBytes)?.sequence === (frame.sequence + frameIndex) % counterRange,
      );
      if (isAligned) this.expectedSequence = frame?.sequence;
      else start++;
    }
    this.pending = buffer.subarray(start);
    return frames;
  }
}
