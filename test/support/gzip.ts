import { inflateRawSync } from 'node:zlib';

const HEADER_BYTES = 10;
const TRAILER_BYTES = 8;

/** Inflates only the first member, unlike `gunzipSync`. The header must have no optional fields. */
export function readFirstGzipMember(bytes: Buffer) {
  const { buffer, engine } = inflateRawSync(bytes.subarray(HEADER_BYTES), { info: true }) as unknown as {
    buffer: Buffer;
    engine: { bytesWritten: number };
  };
  return { content: buffer, trailingByteCount: bytes.length - HEADER_BYTES - engine.bytesWritten - TRAILER_BYTES };
}
