// Encodes ONNX protocol buffers directly, with the field numbers of onnx.proto.
const encodeVarint = (value: number): number[] =>
  value < 128 ? [value] : [(value & 127) | 128, ...encodeVarint(value >> 7)];
const encodeInteger = (field: number, value: number) => [field << 3, ...encodeVarint(value)];
const encodeBytes = (field: number, ...parts: number[][]) => [
  (field << 3) | 2,
  ...encodeVarint(parts.flat().length),
  ...parts.flat(),
];
const encodeString = (field: number, value: string) => encodeBytes(field, [...new TextEncoder().encode(value)]);
const FLOAT = 1;

const encodeNode = (operation: string, inputs: string[], output: string) =>
  encodeBytes(1, ...inputs.map((input) => encodeString(1, input)), encodeString(2, output), encodeString(4, operation));
const encodeValueInfo = (field: number, name: string, columnCount: number) =>
  encodeBytes(
    field,
    encodeString(1, name),
    encodeBytes(
      2,
      encodeBytes(
        1,
        encodeInteger(1, FLOAT),
        encodeBytes(2, encodeBytes(1, encodeString(2, 'batch')), encodeBytes(1, encodeInteger(1, columnCount))),
      ),
    ),
  );
const encodeInitializer = (name: string, values: number[]) =>
  encodeBytes(
    5,
    encodeInteger(1, values.length),
    encodeInteger(1, 1),
    encodeInteger(2, FLOAT),
    encodeString(8, name),
    encodeBytes(9, [...new Uint8Array(Float32Array.from(values).buffer)]),
  );

/** Encodes a graph that computes sigmoid(row · weights + bias). */
export function encodeLogisticGraph(weights: number[], bias: number) {
  const graph = [
    encodeNode('Gemm', ['row', 'weights', 'bias'], 'odds'),
    encodeNode('Sigmoid', ['odds'], 'stress'),
    encodeString(2, 'logistic'),
    encodeInitializer('weights', weights),
    encodeInitializer('bias', [bias]),
    encodeValueInfo(11, 'row', weights.length),
    encodeValueInfo(12, 'stress', 1),
  ];
  return Uint8Array.from([
    ...encodeInteger(1, 8),
    ...encodeBytes(7, ...graph),
    ...encodeBytes(8, encodeInteger(2, 13)),
  ]);
}
