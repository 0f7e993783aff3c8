import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';

const MAX_TAIL_LENGTH = 16_000;
/** A grandchild that inherited the pipe can keep it open after the child has exited. */
const DRAIN_TIMEOUT_MS = 500;

/** Collects a child's standard error. Call the result after the child's exit: the last output may arrive later than that. */
export function captureTail(stderr: Readable): () => Promise<string> {
  let tail = '';
  stderr.on('data', (bytes: Buffer) => {
    tail = (tail + bytes.toString()).slice(-MAX_TAIL_LENGTH);
  });
  stderr.on('error', () => undefined);
  return async () => {
    await finished(stderr, { writable: false, signal: AbortSignal.timeout(DRAIN_TIMEOUT_MS) }).catch(() => undefined);
    stderr.destroy();
    return tail;
  };
}
