const SLAB_BYTES = 1 << 18;

type ArrayType = Float32ArrayConstructor | Float64ArrayConstructor;

/**
 * Allocates typed arrays from a shared buffer, which is much faster than one buffer per array. A retained array keeps
 * the whole buffer alive.
 */
export class Slab {
  private buffer = new ArrayBuffer(0);
  private usedBytes = 0;

  allocate<Type extends ArrayType>(Type: Type, length: number): Type['prototype'] {
    const byteLength = 8 * Math.ceil((length * Type.BYTES_PER_ELEMENT) / 8);
    if (this.usedBytes + byteLength > this.buffer.byteLength) {
      // After a large array, leave capacity for the small arrays that accompany it.
      this.buffer = new ArrayBuffer(byteLength > SLAB_BYTES / 2 ? byteLength + SLAB_BYTES / 2 : SLAB_BYTES);
      this.usedBytes = 0;
    }
    this.usedBytes += byteLength;
    return new Type(this.buffer, this.usedBytes - byteLength, length);
  }

  /** Allows all arrays allocated so far to be overwritten. */
  reset(): void {
    this.usedBytes = 0;
  }
}
