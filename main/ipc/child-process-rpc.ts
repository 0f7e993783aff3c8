import { fork, type ChildProcess, type ForkOptions, type SpawnOptions } from 'node:child_process';
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { UserError, getErrorMessage } from '#core/base/errors.ts';
import { deserializeError, serializeError, type SerializedError } from '#core/base/serialized-error.ts';
import { log, markProgramText } from '#main/platform/log.ts';
import { paths } from '#main/platform/paths.ts';
import { captureTail } from '#main/platform/stderr-tail.ts';

/** A table of functions: the calls that a child process serves, or the events that it emits. */
type Methods<T> = { [Name in keyof T]: (...args: never[]) => unknown };
type AnyMethods = Record<string, (...args: unknown[]) => unknown>;

const PIPE_DESCRIPTOR = 4;
/** How long a disconnected child may take to close its files. */
export const FINISH_TIMEOUT_MS = 60_000;

interface Envelope {
  /** Matches a reply to its call. Notifications and events have none. */
  id?: number;
  name: string;
  args: unknown[];
  result?: unknown;
  error?: string;
  /** The error itself and its causes. */
  causes?: SerializedError[];
}

type ChildName = 'acquisition' | 'emulation' | 'estimation' | 'jobs';

/**
 * On Windows libuv kills a child together with its parent unless it is detached. Only the acquisition process has a
 * file to close. The others stay attached, since a CPU-bound job would not handle the disconnect.
 */
export function getForkOptions(name: ChildName, platform: NodeJS.Platform): ForkOptions & SpawnOptions {
  return {
    serialization: 'advanced',
    execArgv: [],
    detached: platform === 'win32' && name === 'acquisition',
    // libuv suppresses the console window only if no descriptor is inherited.
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'pipe', 'ipc', 'overlapped'],
  };
}

function forwardOutput(bytes: Buffer): void {
  // The reader of standard error may have exited, and an unhandled EPIPE would end this process.
  process.stderr.write(bytes, (error) => {
    if (error) process.stderr.once('error', () => undefined);
  });
}

/** A forked process with typed RPC. `close` disconnects it, which tells it to close its files and exit. */
export class ChildProcessClient<Calls extends Methods<Calls>, Events extends Methods<Events>> {
  /** Resolves when the process exits, with `true` if the exit was not requested. */
  readonly ended: Promise<boolean>;
  private readonly process: ChildProcess;
  private readonly pendingCalls = new Map<number, PromiseWithResolvers<unknown>>();
  private lastId = 0;
  private isClosing = false;

  constructor(
    private readonly name: ChildName,
    listeners: Events,
    env: NodeJS.ProcessEnv = {},
  ) {
    this.process = fork(paths.getProcessEntry(name), {
      ...getForkOptions(name, process.platform),
      env: { ...process.env, ...env },
    });
    this.watchOutput();
    this.process.on('message', ({ id, name: event, args, result, error, causes = [] }: Envelope) => {
      if (id === undefined) {
        (listeners as unknown as AnyMethods)[event]?.(...args);
        return;
      }
      if (error === undefined) this.pendingCalls.get(id)?.resolve(result);
      else this.pendingCalls.get(id)?.reject(new UserError(error, { cause: deserializeError(causes) }));
      this.pendingCalls.delete(id);
    });
    this.ended = new Promise((resolve) => {
      const onEnd = (): void => {
        for (const call of this.pendingCalls.values()) call.reject(this.createExitError());
        resolve(!this.isClosing);
      };
      this.process.on('exit', onEnd).on('error', onEnd);
    });
  }

  /** The read end of the child's `openParentPipe`. */
  get pipe(): Readable {
    return this.process.stdio[PIPE_DESCRIPTOR] as Readable;
  }

  call<Name extends keyof Calls>(
    name: Name,
    ...args: Parameters<Calls[Name]>
  ): Promise<Awaited<ReturnType<Calls[Name]>>> {
    const call = Promise.withResolvers<unknown>();
    this.lastId++;
    this.pendingCalls.set(this.lastId, call);
    this.process.send({ id: this.lastId, name, args }, (error) => {
      if (error) call.reject(this.createExitError());
    });
    return call.promise as Promise<Awaited<ReturnType<Calls[Name]>>>;
  }

  /** Sends a call that gets no reply. Use it only if the sole failure mode is process exit, which `ended` reports. */
  sendNotification<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): void {
    this.process.send({ name, args }, () => undefined);
  }

  async close(): Promise<void> {
    this.isClosing = true;
    if (this.process.connected) this.process.disconnect();
    await this.ended;
  }

  /** For a CPU-bound process that cannot handle a disconnect and has no files to close. */
  kill(): void {
    this.isClosing = true;
    this.process.kill('SIGKILL');
  }

  /** Forwards the child's output to standard error, which keeps `--json` output clean, and logs its exit. */
  private watchOutput(): void {
    const { name: child, process: childProcess } = this;
    const { pid: childPid, stdout, stderr } = childProcess;
    childProcess.on('error', (error) => log.error('child.failed', { child, error }));
    // Node creates no pipes if it has run out of file descriptors.
    if (!stdout || !stderr) return;
    for (const output of [stdout, stderr]) output.on('data', forwardOutput);
    const readTail = captureTail(stderr);
    childProcess.on('exit', (exitCode, signal) => {
      const isExpected = this.isClosing && (exitCode === 0 || childProcess.killed);
      void readTail().then((tail) => {
        if (isExpected) log.info('child.exit', { child, childPid, exitCode, signal });
        else log.error('child.crash', { child, childPid, exitCode, signal, stderr: tail });
      });
    });
  }

  private createExitError(): UserError {
    return new UserError(
      this.isClosing ? 'Cancelled.' : `The ${this.name} process stopped unexpectedly. Saved data is safe. Try again.`,
    );
  }
}

/** Child side: returns a function that emits an event. `onSent` is called once the message has been written. */
export function createEventEmitter<Events extends Methods<Events>>(): <Name extends keyof Events>(
  name: Name,
  args: Parameters<Events[Name]>,
  onSent?: () => void,
) => void {
  return (name, args, onSent) => process.send?.({ name, args }, () => onSent?.());
}

/** Child side: opens the pipe for bulk data, which is not ordered relative to IPC messages. */
export function openParentPipe(): Socket {
  return new Socket({ fd: PIPE_DESCRIPTOR, readable: false });
}

/** Child side: serves calls until the parent disconnects or exits, then runs `cleanup` and exits. */
export function serveParent<Calls extends Methods<Calls>>(handlers: Calls, cleanup?: () => Promise<void> | void): void {
  // Ctrl+C and service managers signal the whole process group, but only the parent may stop a child.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => undefined);
  const handleCall = async ({ id, name, args }: Envelope): Promise<void> => {
    const reply = (body: Partial<Envelope>): void => {
      if (id !== undefined) process.send?.({ id, ...body }, () => undefined);
    };
    try {
      reply({ result: await (handlers as unknown as AnyMethods)[name]!(...args) });
    } catch (error) {
      if (!(error instanceof UserError) && !(error instanceof Error && 'syscall' in error)) console.error(error);
      log.warn('call.failed', { call: markProgramText(name), error });
      reply({ error: getErrorMessage(error), causes: serializeError(error) });
    }
  };
  const exit = (): void => {
    setTimeout(() => {
      log.error('process.finishTimeout');
      // `process.exit` would wait for a thread that is blocked on the disk.
      process.kill(process.pid, 'SIGKILL');
    }, FINISH_TIMEOUT_MS);
    void Promise.resolve(cleanup?.())
      .catch((error: unknown) => log.error('process.finishFailed', { error }))
      .finally(() => process.exit());
  };
  process.on('message', (message: Envelope) => void handleCall(message)).on('disconnect', exit);
  // The parent may have exited while this process was loading.
  if (!process.connected) exit();
}
