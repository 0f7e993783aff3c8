import { parentPort, workerData } from 'node:worker_threads';
import { InferenceSession, Tensor, env } from 'onnxruntime-web';
import { getErrorMessage } from '#core/base/errors.ts';
import { log, startLog } from '#main/platform/log.ts';
import type { OnnxReply, OnnxRequest, OnnxWorkerData } from './runtime.ts';

startLog('onnx');
const { replies, signal } = workerData as OnnxWorkerData;
const sessions: InferenceSession[] = [];
env.wasm.numThreads = 1;
env.logLevel = 'fatal';

/** Returns the graph's input shape with batch size 1. A dynamic dimension after the first is inferred from `length`. */
function resolveInputShape(session: InferenceSession, length: number): number[] {
  const [input] = session.inputMetadata;
  const declared = input?.isTensor && input.shape.length > 1 ? input.shape.slice(1) : [length];
  const fixed = declared.reduce<number>((product, size) => product * (typeof size === 'number' ? size : 1), 1);
  const shape = declared.map((size) => (typeof size === 'number' ? size : length / fixed));
  if (shape.reduce((product, size) => product * size) !== length || !shape.every(Number.isInteger))
    throw new Error(`it takes ${declared.join(' × ')} values, and the recipe gives ${length}`);
  return input?.isTensor && input.shape.length === 1 ? shape : [1, ...shape];
}

async function handleRequest(request: OnnxRequest): Promise<Float32Array> {
  if ('graph' in request) {
    sessions.push(await InferenceSession.create(request.graph));
    return Float32Array.of(sessions.length - 1);
  }
  const session = sessions[request.session]!;
  const output = session.outputMetadata.findLast((metadata) => metadata.isTensor && metadata.type === 'float32');
  if (!output) throw new Error('it has no float32 tensor as an output; from scikit-learn, export with zipmap off');
  const input = new Tensor('float32', request.row, resolveInputShape(session, request.row.length));
  const results = await session.run({ [session.inputNames[0]!]: input }, [output.name]);
  return results[output.name]!.data as Float32Array;
}

function sendReply(message: OnnxReply): void {
  replies.postMessage(message);
  Atomics.store(signal, 0, 1);
  Atomics.notify(signal, 0);
}

parentPort!.on('message', (request: OnnxRequest) => {
  handleRequest(request).then(sendReply, (error: unknown) => {
    log.warn('onnx.failed', { error });
    sendReply(getErrorMessage(error));
  });
});
