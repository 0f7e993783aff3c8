import { closeSync, openSync, writeFileSync } from 'node:fs';
import { BufferPool } from '#core/base/buffer-pool.ts';
import { XdfEncoder } from '#core/formats/xdf/encoder.ts';

const BUFFER_BYTES = 1 << 18;
const buffers = new BufferPool(BUFFER_BYTES);

/** A buffered, sequential file writer. `write` copies its input, so the caller may reuse the array. */
export class OutputFile {
  private readonly descriptor: number;
  private readonly buffer = buffers.acquire();
  private length = 0;
  writtenBytes = 0;

  constructor(path: string, flags: 'wx' | 'a' = 'wx') {
    this.descriptor = openSync(path, flags);
  }

  readonly write = (bytes: Uint8Array): void => {
    this.writtenBytes += bytes.length;
    const isLarge = bytes.length > BUFFER_BYTES / 2;
    if (isLarge || this.length + bytes.length > BUFFER_BYTES) this.flush();
    if (isLarge) return writeFileSync(this.descriptor, bytes);
    this.buffer.set(bytes, this.length);
    this.length += bytes.length;
  };

  close(): void {
    this.flush();
    buffers.release(this.buffer);
    closeSync(this.descriptor);
  }

  private flush(): void {
    writeFileSync(this.descriptor, this.buffer.subarray(0, this.length));
    this.length = 0;
  }
}

/** Creates an encoder that omits evenly spaced timestamps and reuses one buffer for all chunks. */
export function createXdfEncoder(file: OutputFile, startedAt: string | undefined): XdfEncoder {
  const encoder = new XdfEncoder(file.write, startedAt);
  let buffer = new Uint8Array(0);
  encoder.allocate = (length) => {
    if (length > buffer.length) buffer = new Uint8Array(length);
    return buffer.subarray(0, length);
  };
  encoder.omitsEvenTimestamps = true;
  return encoder;
}
