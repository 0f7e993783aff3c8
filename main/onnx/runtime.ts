import { MessageChannel, Worker, receiveMessageOnPort, type MessagePort } from 'node:worker_threads';
import { provideOnnxRuntime } from '#core/ml/classifiers/onnx.ts';
import { UserError } from '#core/base/errors.ts';
import { paths } from '#main/platform/paths.ts';

const REPLY_TIMEOUT_MS = 60_000;

export type OnnxRequest = { graph: Uint8Array } | { session: number; row: Float32Array };
/** The output values (for a `graph` request, the session index), or an error message. */
export type OnnxReply = Float32Array | string;
export interface OnnxWorkerData {
  replies: MessagePort;
  signal: Int32Array;
}

/** Runs ONNX Runtime's asynchronous API on a worker, and returns a function that blocks until the worker replies. */
function startWorker(): (request: OnnxRequest) => Float32Array {
  const { port1: replies, port2 } = new MessageChannel();
  const signal = new Int32Array(new SharedArrayBuffer(4));
  const workerData: OnnxWorkerData = { replies: port2, signal };
  const worker = new Worker(paths.getProcessEntry('onnx'), { workerData, transferList: [port2], execArgv: [] });
  worker.unref();
  let hasTimedOut = false;
  return (request) => {
    Atomics.store(signal, 0, 0);
    worker.postMessage(request);
    // A timeout is permanent: a late reply would be matched with the next request.
    hasTimedOut ||= Atomics.wait(signal, 0, 0, REPLY_TIMEOUT_MS) === 'timed-out';
    const reply = hasTimedOut
      ? `timed out after ${REPLY_TIMEOUT_MS} ms`
      : (receiveMessageOnPort(replies)!.message as OnnxReply);
    if (typeof reply !== 'string') return reply;
    throw new UserError(`The ONNX model cannot be run (${reply}). Check the file and the recipe's features.`);
  };
}

/** Lets this process run ONNX models. The runtime starts when the first one is loaded. */
export function enableOnnx(): void {
  let sendRequest: ReturnType<typeof startWorker> | undefined;
  provideOnnxRuntime((graph) => {
    sendRequest ??= startWorker();
    const session = sendRequest({ graph })[0]!;
    return (row) => sendRequest!({ session, row });
  });
}
