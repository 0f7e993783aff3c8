// Every thread of a pool runs the same job function, and the threads synchronise at each `mapParallel` call (a round).
// Tasks are therefore closures over each thread's own state, and only results are sent between threads.
import { on } from 'node:events';
import { Worker, parentPort, workerData } from 'node:worker_threads';
import { UserError } from '#core/base/errors.ts';
import { deserializeError, serializeError, type SerializedError } from '#core/base/serialized-error.ts';
import { paths } from '#main/platform/paths.ts';

const MAX_ROUNDS = 8;

export interface WorkerPool {
  /** Runs `runTask` once for each index below `taskCount`, on the first idle thread. Results are in index order. */
  mapParallel<T>(taskCount: number, runTask: (index: number) => T): Promise<T[]>;
}

interface WorkerData {
  job: unknown;
  /** The next unclaimed task index of each round, in shared memory. */
  nextIndices: Int32Array;
}

type WorkerMessage =
  { round: number; index: number; result: unknown } | { errorMessage: string; causes: SerializedError[] };

function* claimTasks(nextIndices: Int32Array, round: number, taskCount: number): Generator<number> {
  let index = Atomics.add(nextIndices, round, 1);
  while (index < taskCount) {
    yield index;
    index = Atomics.add(nextIndices, round, 1);
  }
}

/**
 * Starts `threadCount - 1` workers. The calling thread also runs tasks and awaits only claimed task indices, so worker
 * start-up time does not block it.
 */
export function createWorkerPool(job: unknown, threadCount: number): WorkerPool & Disposable {
  const nextIndices = new Int32Array(new SharedArrayBuffer(4 * MAX_ROUNDS));
  const resultsByRound = Array.from({ length: MAX_ROUNDS }, () => new Map<number, unknown>());
  let firstError: Error | undefined;
  let notifyWaiter = (): void => undefined;
  const onError = (error: Error): void => {
    firstError ??= error;
    notifyWaiter();
  };
  const workers = Array.from({ length: threadCount - 1 }, () =>
    new Worker(paths.getProcessEntry('learning'), {
      workerData: { job, nextIndices } satisfies WorkerData,
      execArgv: [],
    })
      .on('error', onError)
      .on('message', (message: WorkerMessage) => {
        if ('errorMessage' in message)
          return onError(new UserError(message.errorMessage, { cause: deserializeError(message.causes) }));
        resultsByRound[message.round]!.set(message.index, message.result);
        notifyWaiter();
      }),
  );
  let round = -1;
  let previousResults: unknown[] = [];
  return {
    async mapParallel<T>(taskCount: number, runTask: (index: number) => T) {
      round++;
      // Workers need a round's results only if another round follows.
      if (round > 0) for (const worker of workers) worker.postMessage(previousResults);
      const results = resultsByRound[round]!;
      for (const index of claimTasks(nextIndices, round, taskCount)) results.set(index, runTask(index));
      while (results.size < taskCount) {
        if (firstError) throw firstError;
        await new Promise<void>((resolve) => {
          notifyWaiter = resolve;
        });
      }
      const orderedResults = Array.from({ length: taskCount }, (_, index) => results.get(index) as T);
      previousResults = orderedResults;
      return orderedResults;
    },
    [Symbol.dispose]() {
      for (const worker of workers) void worker.terminate();
    },
  };
}

/** Entry point of a worker. Calls `runJob` with the job that was passed to `createWorkerPool`. */
export async function runPoolWorker(runJob: (job: never, pool: WorkerPool) => Promise<unknown>): Promise<void> {
  const { job, nextIndices } = workerData as WorkerData;
  const sendMessage = (message: WorkerMessage): void => parentPort!.postMessage(message);
  const roundResults = on(parentPort!, 'message');
  let round = -1;
  try {
    await runJob(job as never, {
      async mapParallel<T>(taskCount: number, runTask: (index: number) => T) {
        round++;
        for (const index of claimTasks(nextIndices, round, taskCount))
          sendMessage({ round, index, result: runTask(index) });
        return ((await roundResults.next()).value as [T[]])[0];
      },
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    sendMessage({ errorMessage: error.message, causes: serializeError(error) });
  }
}
