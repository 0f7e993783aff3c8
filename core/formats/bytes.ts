import type { NumericValues } from '#core/signal/stream.ts';

/** Returns the bytes of `values` as float32, without copying a Float32Array. */
export function toFloat32Bytes(values: NumericValues): Uint8Array {
  const floats = values instanceof Float32Array ? values : new Float32Array(values);
  return new Uint8Array(floats.buffer, floats.byteOffset, floats.byteLength);
}
