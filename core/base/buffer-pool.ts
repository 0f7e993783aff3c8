/** Reuses buffers of one size, which avoids garbage collection when many short files are processed. */
export class BufferPool {
  private readonly freeBuffers: Uint8Array[] = [];

  constructor(readonly byteLength: number) {}

  /** The buffer is not zeroed. If it is never released, it is garbage collected. */
  acquire(): Uint8Array {
    return this.freeBuffers.pop() ?? new Uint8Array(this.byteLength);
  }

  release(buffer: Uint8Array): void {
    this.freeBuffers.push(buffer);
  }
}
