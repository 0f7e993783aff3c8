import { createDataView } from '#core/base/bytes.ts';
import type { ByteSource } from '#core/formats/source.ts';
import { PickleCursor, LazyBytes } from './pickle-bytes.ts';

/** WESAD's files have a few hundred instructions. */
const MAX_INSTRUCTION_COUNT = 100_000;
/** The only globals that a pickle may reference. They describe NumPy arrays, and are never called. */
const ALLOWED_GLOBALS =
  /^(numpy(\._?core\.(multiarray|numeric))? (_reconstruct|_frombuffer|ndarray|dtype)|_codecs encode)$/;

const VALUE_READERS: Partial<Record<string, (view: DataView, offset: number, isLittleEndian: boolean) => number>> = {
  f8: (view, offset, isLittleEndian) => view.getFloat64(offset, isLittleEndian),
  f4: (view, offset, isLittleEndian) => view.getFloat32(offset, isLittleEndian),
  i8: (view, offset, isLittleEndian) => Number(view.getBigInt64(offset, isLittleEndian)),
  i4: (view, offset, isLittleEndian) => view.getInt32(offset, isLittleEndian),
  i2: (view, offset, isLittleEndian) => view.getInt16(offset, isLittleEndian),
  i1: (view, offset) => view.getInt8(offset),
};

/** An unexecuted REDUCE call, with the state from any subsequent BUILD. */
class Call {
  state: unknown[] = [];

  constructor(
    readonly name: string,
    readonly args: unknown[],
  ) {}
}

const toText = (value: unknown): string => (value instanceof LazyBytes ? value.readText() : '');

/** Parses a Python pickle as plain data without executing it. Dictionaries become maps. Error messages are clauses. */
export function readPickle(source: ByteSource): unknown {
  const cursor = new PickleCursor(source);
  const stack: unknown[] = [];
  const marks: number[] = [];
  const memo = new Map<number, unknown>();
  const popToMark = (): unknown[] => stack.splice(marks.pop() ?? 0);
  const readNumber = (): number => parseFloat(cursor.readLine().readText());
  const validateGlobal = (module: string, name: string): string => {
    if (!ALLOWED_GLOBALS.test(`${module} ${name}`))
      throw new Error(`it asks to run ${module}.${name}, and Stresslab runs nothing from a file`);
    return name;
  };
  const setItems = (items: unknown[]): void => {
    const map = stack.at(-1);
    if (!(map instanceof Map)) throw new Error('it is damaged (the target of SETITEMS is not a dictionary)');
    for (let index = 0; index < items.length; index += 2) map.set(toText(items[index]), items[index + 1]);
  };
  const appendItems = (items: unknown[]): unknown => (stack.at(-1) as unknown[]).push(...items);

  const producers: Partial<Record<string, () => unknown>> = {
    N: () => null,
    '\x88': () => 1,
    '\x89': () => 0,
    I: readNumber,
    L: readNumber,
    F: readNumber,
    K: () => cursor.readUnsigned(1),
    M: () => cursor.readUnsigned(2),
    J: () => cursor.readUnsigned(4) | 0,
    '\x8a': () => cursor.readUnsigned(cursor.readUnsigned(1)),
    G: () => createDataView(cursor.readBytes(8)).getFloat64(0),
    S: () => cursor.readLine(1),
    V: () => cursor.readLine(),
    U: () => cursor.readLazyBytes(cursor.readUnsigned(1)),
    C: () => cursor.readLazyBytes(cursor.readUnsigned(1)),
    T: () => cursor.readLazyBytes(cursor.readUnsigned(4)),
    B: () => cursor.readLazyBytes(cursor.readUnsigned(4)),
    '\x8e': () => cursor.readLazyBytes(cursor.readUnsigned(8)),
    '\x96': () => cursor.readLazyBytes(cursor.readUnsigned(8)),
    '\x8c': () => cursor.readUtf8(cursor.readUnsigned(1)),
    X: () => cursor.readUtf8(cursor.readUnsigned(4)),
    ')': () => [],
    ']': () => [],
    '}': () => new Map(),
    t: popToMark,
    l: popToMark,
    '\x85': () => stack.splice(-1),
    '\x86': () => stack.splice(-2),
    '\x87': () => stack.splice(-3),
    g: () => memo.get(readNumber()),
    h: () => memo.get(cursor.readUnsigned(1)),
    j: () => memo.get(cursor.readUnsigned(4)),
    c: () => validateGlobal(cursor.readLine().readText(), cursor.readLine().readText()),
    '\x93': () => validateGlobal(...(stack.splice(-2).map(toText) as [string, string])),
    R() {
      const [name, args] = stack.splice(-2);
      if (typeof name !== 'string' || !Array.isArray(args))
        throw new Error('it is damaged (REDUCE needs a global and an argument tuple)');
      return name === 'encode' ? (args[0] as unknown) : new Call(name, args);
    },
  };
  const actions: Partial<Record<string, () => unknown>> = {
    '\x80': () => cursor.readBytes(1),
    '\x95': () => cursor.readBytes(8),
    '\x98': () => undefined,
    '(': () => marks.push(stack.length),
    p: () => memo.set(readNumber(), stack.at(-1)),
    q: () => memo.set(cursor.readUnsigned(1), stack.at(-1)),
    r: () => memo.set(cursor.readUnsigned(4), stack.at(-1)),
    '\x94': () => memo.set(memo.size, stack.at(-1)),
    s: () => setItems(stack.splice(-2)),
    u: () => setItems(popToMark()),
    a: () => appendItems(stack.splice(-1)),
    e: () => appendItems(popToMark()),
    d() {
      const items = popToMark();
      stack.push(new Map());
      setItems(items);
    },
    b() {
      const state = stack.pop();
      const call = stack.at(-1);
      if (call instanceof Call && Array.isArray(state)) call.state = state;
    },
  };
  for (let count = 0; count < MAX_INSTRUCTION_COUNT; count++) {
    const opcode = String.fromCharCode(cursor.readUnsigned(1));
    if (opcode === '.') return stack.pop();
    const produce = producers[opcode];
    const action = actions[opcode];
    if (produce) stack.push(produce());
    else if (action) action();
    else throw new Error(`its opcode 0x${opcode.charCodeAt(0).toString(16)} is invalid or unsupported`);
  }
  throw new Error(`it has over ${MAX_INSTRUCTION_COUNT} instructions`);
}

export interface NumpyArray {
  rowCount: number;
  columnCount: number;
  read(firstRow: number, count: number): Float32Array;
}

/** Interprets a pickled value as a 1-D or 2-D NumPy array. Returns undefined for any other value. */
export function toNumpyArray(value: unknown): NumpyArray | undefined {
  if (!(value instanceof Call)) return undefined;
  const [data, type, shape, order] =
    value.name === '_frombuffer' ? value.args : [4, 2, 1, 3].map((index) => value.state[index]);
  if (!(data instanceof LazyBytes) || !(type instanceof Call) || !Array.isArray(shape)) return undefined;
  const code = toText(type.args[0]);
  const readValue = VALUE_READERS[code];
  const valueBytes = Number(code.slice(1));
  const isLittleEndian = toText(type.state[1]) !== '>';
  const [rowCount = NaN, columnCount = 1] = shape as number[];
  if (
    !readValue ||
    ![rowCount, columnCount].every((size) => Number.isInteger(size) && size > 0) ||
    rowCount * columnCount * valueBytes !== data.length
  )
    return undefined;
  const isColumnMajor = order === 1 || toText(order) === 'F';
  return {
    rowCount,
    columnCount,
    read(firstRow, count) {
      const values = new Float32Array(count * columnCount);
      const rowMajorView = isColumnMajor
        ? undefined
        : createDataView(data.read(firstRow * columnCount * valueBytes, values.length * valueBytes));
      for (let column = 0; column < columnCount; column++) {
        const view =
          rowMajorView ?? createDataView(data.read((column * rowCount + firstRow) * valueBytes, count * valueBytes));
        for (let row = 0, index = column; row < count; row++, index += columnCount)
          values[index] = readValue(view, (rowMajorView ? index : row) * valueBytes, isLittleEndian);
      }
      return values;
    },
  };
}
