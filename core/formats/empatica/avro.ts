import { createDataView } from '#core/base/bytes.ts';
import type { ByteSource } from '#core/formats/source.ts';

const MAX_BYTES = 100e6;
const SYNC_BYTES = 16;
const MAX_NESTING_DEPTH = 32;
const utf8 = new TextDecoder();

type Schema =
  | string
  | Schema[]
  | {
      type: Schema;
      name?: string;
      fields?: { name: string; type: Schema }[];
      items?: Schema;
      values?: Schema;
      size?: number;
    };

/** Decodes Avro's binary encoding. It checks each count against the remaining bytes before allocating. */
class Decoder {
  offset = 0;
  private readonly view: DataView;
  /** Limits the number of decoded values, since zero-length values consume no input. */
  private remainingValueCount: number;

  constructor(
    readonly bytes: Uint8Array,
    private readonly namedSchemas = new Map<string, Schema>(),
  ) {
    this.view = createDataView(bytes);
    this.remainingValueCount = 4 * bytes.length + 1000;
  }

  /** Nanosecond timestamps exceed 2⁵³, so they are rounded to about 0.25 µs. */
  readLong(): number {
    let byte = this.view.getUint8(this.offset++);
    const isNegative = byte & 1;
    let value = (byte & 127) >> 1;
    for (let weight = 64; byte & 128; weight *= 128) {
      byte = this.view.getUint8(this.offset++);
      value += (byte & 127) * weight;
    }
    return isNegative ? -value - 1 : value;
  }

  readBytes(length = this.readLong()): Uint8Array {
    const start = this.offset;
    if (!(length >= 0 && start + length <= this.bytes.length)) throw this.createTruncationError(`${length} bytes`);
    this.offset += length;
    return this.bytes.subarray(start, this.offset);
  }

  readValue(schema: Schema, depth = 0): unknown {
    if (depth > MAX_NESTING_DEPTH) throw new Error(`its values are nested over ${MAX_NESTING_DEPTH} levels deep`);
    if (this.remainingValueCount < 0)
      throw new Error(`its schema describes too many values for ${this.bytes.length} bytes`);
    this.remainingValueCount--;
    if (typeof schema === 'string') return this.readPrimitive(schema, depth);
    if (Array.isArray(schema)) return this.readValue(schema[this.readLong()]!, depth + 1);
    const { type, fields = [], items, values, size } = schema;
    if (type === 'record')
      return Object.fromEntries(fields.map((field) => [field.name, this.readValue(field.type, depth + 1)]));
    if (type === 'array') return this.readItems(() => this.readValue(items!, depth + 1));
    if (type === 'map')
      return Object.fromEntries(
        this.readItems(() => [utf8.decode(this.readBytes()), this.readValue(values!, depth + 1)]),
      );
    if (type === 'enum') return this.readLong();
    return type === 'fixed' ? this.readBytes(size) : this.readValue(type, depth + 1);
  }

  private readPrimitive(type: string, depth: number): unknown {
    if (type === 'int' || type === 'long') return this.readLong();
    if (type === 'float') {
      this.offset += 4;
      return this.view.getFloat32(this.offset - 4, true);
    }
    if (type === 'double') {
      this.offset += 8;
      return this.view.getFloat64(this.offset - 8, true);
    }
    if (type === 'boolean') return this.view.getUint8(this.offset++) !== 0;
    if (type === 'string') return utf8.decode(this.readBytes());
    if (type === 'bytes') return this.readBytes();
    if (type === 'null') return null;
    const namedSchema = this.namedSchemas.get(type.split('.').at(-1)!);
    if (!namedSchema) throw new Error(`its schema does not define "${type}"`);
    return this.readValue(namedSchema, depth + 1);
  }

  private readItems<T>(readItem: () => T): T[] {
    const items: T[] = [];
    for (let count = this.readLong(); count !== 0; count = this.readLong()) {
      if (count < 0) this.readLong();
      if (!(Math.abs(count) <= this.bytes.length - this.offset))
        throw this.createTruncationError(`${Math.abs(count)} items`);
      for (let remainingCount = Math.abs(count); remainingCount > 0; remainingCount--) items.push(readItem());
    }
    return items;
  }

  private createTruncationError(expected: string): Error {
    const remainingByteCount = this.bytes.length - this.offset;
    return new Error(
      `it is truncated (expected ${expected} at offset ${this.offset}, but ${remainingByteCount} bytes remain)`,
    );
  }
}

function inflateBlock(source: ByteSource, block: Uint8Array): Uint8Array {
  if (!source.inflate) throw new Error('its codec is "deflate", but its ByteSource has no inflate method');
  return source.inflate(block, MAX_BYTES);
}

/** Reads the records of an Avro container file. Error messages are clauses for the caller to embed. */
export function readAvroRecords(source: ByteSource): unknown[] {
  if (source.byteLength > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES / 1e6} MB (${source.byteLength} bytes)`);
  const file = new Decoder(source.read(0, source.byteLength));
  if (utf8.decode(file.readBytes(4)) !== 'Obj\x01') throw new Error('it is not an Avro file');
  const header = file.readValue({ type: 'map', values: 'string' }) as Partial<Record<string, string>>;
  const sync = file.readBytes(SYNC_BYTES).join();
  const codec = header['avro.codec'] ?? 'null';
  if (codec !== 'null' && codec !== 'deflate') throw new Error(`its codec "${codec}" is not supported`);
  const namedSchemas = new Map<string, Schema>();
  const schema = JSON.parse(header['avro.schema'] ?? '', (_, node: { name?: unknown; type?: unknown } | null) => {
    if (typeof node?.name === 'string' && ['record', 'enum', 'fixed'].includes(node.type as string))
      namedSchemas.set(node.name.split('.').at(-1)!, node as Schema);
    return node;
  }) as Schema;

  const records: unknown[] = [];
  while (file.offset < file.bytes.length) {
    const count = file.readLong();
    const content = file.readBytes();
    if (file.readBytes(SYNC_BYTES).join() !== sync)
      throw new Error(`the sync marker at offset ${file.offset - SYNC_BYTES} is invalid`);
    const block = new Decoder(codec === 'deflate' ? inflateBlock(source, content) : content, namedSchemas);
    for (let remainingCount = count; remainingCount > 0; remainingCount--) records.push(block.readValue(schema));
  }
  return records;
}
