import type { ByteSource } from '#core/formats/source.ts';

const BLOCK_BYTES = 1 << 18;
const MAX_ESCAPE_BYTES = 6;
const LF = 10;
const BACKSLASH = 92;
const HEX = Uint8Array.from({ length: 256 }, (_, byte) => parseInt(String.fromCharCode(byte), 16) || 0);
const NAMED_ESCAPES: Partial<Record<number, number>> = { 110: 10, 114: 13, 116: 9 };

/** A lazily read byte string, since one string can hold hundreds of megabytes. */
export class LazyBytes {
  constructor(
    readonly length: number,
    readonly read: (position: number, length: number) => Uint8Array,
  ) {}

  readText(): string {
    return this.length > 1000 ? '' : new TextDecoder('latin1').decode(this.read(0, this.length));
  }
}

/** Decodes the characters that start before `end`. Returns `[inputLength, outputLength]` in bytes. */
type Decode = (input: Uint8Array, end: number, output: Uint8Array) => [number, number];

/** Decodes the escape sequences of pickle protocol 0. */
const decodeEscapes: Decode = (input, end, output) => {
  let offset = 0;
  let outputLength = 0;
  while (offset < end) {
    const byte = input[offset]!;
    const kind = byte === BACKSLASH ? input[offset + 1]! : 0;
    const length = kind === 0 ? 1 : kind === 120 ? 4 : kind === 117 ? 6 : 2;
    offset += length;
    output[outputLength++] =
      length === 1
        ? byte
        : length === 2
          ? (NAMED_ESCAPES[kind] ?? kind)
          : 16 * HEX[input[offset - 2]!]! + HEX[input[offset - 1]!]!;
  }
  return [offset, outputLength];
};

/** Python 3 stores bytes for old protocols as Latin-1 characters, in UTF-8. */
const decodeUtf8: Decode = (input, end, output) => {
  let offset = 0;
  let outputLength = 0;
  while (offset < end) {
    const byte = input[offset++]!;
    output[outputLength++] = byte < 128 ? byte : (byte << 6) | (input[offset++]! & 63);
  }
  return [offset, outputLength];
};

/** Indexes the blocks of an encoded string in one pass, so that any range can be decoded on demand. */
function createDecodedBytes(source: ByteSource, start: number, end: number, decode: Decode): LazyBytes {
  const output = new Uint8Array(Math.min(BLOCK_BYTES, end - start));
  const decodeAt = (position: number): [number, number] => {
    const length = Math.min(BLOCK_BYTES, end - position);
    return decode(source.read(position, length + MAX_ESCAPE_BYTES), length, output);
  };
  const blocks: { position: number; first: number; length: number }[] = [];
  let totalLength = 0;
  for (let position = start; position < end;) {
    const [inputLength, length] = decodeAt(position);
    blocks.push({ position, first: totalLength, length });
    position += inputLength;
    totalLength += length;
  }
  let decodedBlock = blocks.at(-1);
  return new LazyBytes(totalLength, (first, length) => {
    const bytes = new Uint8Array(length);
    for (const block of blocks) {
      const from = Math.max(first, block.first);
      const to = Math.min(first + length, block.first + block.length);
      if (from >= to) continue;
      if (decodedBlock !== block) {
        decodedBlock = block;
        decodeAt(block.position);
      }
      bytes.set(output.subarray(from - block.first, to - block.first), from - first);
    }
    return bytes;
  });
}

/** Reads a pickle sequentially. Error messages are clauses for the caller to embed. */
export class PickleCursor {
  private position = 0;

  constructor(private readonly source: ByteSource) {}

  readBytes(length: number): Uint8Array {
    return this.source.read(this.skip(length), length);
  }

  readUnsigned(byteCount: number): number {
    return this.readBytes(byteCount).reduceRight((value, byte) => 256 * value + byte, 0);
  }

  readLazyBytes(length: number): LazyBytes {
    const start = this.skip(length);
    return new LazyBytes(length, (position, count) => this.source.read(start + position, count));
  }

  readUtf8(length: number): LazyBytes {
    const start = this.skip(length);
    return createDecodedBytes(this.source, start, start + length, decodeUtf8);
  }

  /** Reads the rest of the line, without `quoteCount` characters at each end. */
  readLine(quoteCount = 0): LazyBytes {
    const start = this.position;
    for (let length = 64; ; length = BLOCK_BYTES) {
      const bytes = this.source.read(this.position, length);
      const lineFeedIndex = bytes.indexOf(LF);
      this.skip(lineFeedIndex < 0 ? Math.max(1, bytes.length) : lineFeedIndex + 1);
      if (lineFeedIndex >= 0)
        return createDecodedBytes(
          this.source,
          start + quoteCount,
          Math.max(start + quoteCount, this.position - 1 - quoteCount),
          decodeEscapes,
        );
    }
  }

  /** Advances by `length` bytes and returns the previous position. */
  private skip(length: number): number {
    const start = this.position;
    const remainingByteCount = this.source.byteLength - start;
    if (length > remainingByteCount)
      throw new Error(
        `it is truncated (expected ${length} bytes at offset ${start}, but ${remainingByteCount} remain)`,
      );
    this.position += length;
    return start;
  }
}
