import { expect } from 'vitest';
import type { ByteSource } from '#core/formats/source.ts';

export function expectClose(actual: ArrayLike<number>, expected: ArrayLike<number>, tolerance: number) {
  expect(actual.length).toBe(expected.length);
  const maxError = Array.from(actual).reduce(
    (maximum, value, index) => Math.max(maximum, Math.abs(value - expected[index]!)),
    0,
  );
  expect(maxError).toBeLessThanOrEqual(tolerance);
}

export function createMemorySource(bytes: Uint8Array, name: string): ByteSource {
  return { name, byteLength: bytes.length, read: (position, length) => bytes.subarray(position, position + length) };
}
