// The diagnostic log. Its types accept only strings defined by the program, so it cannot contain participant data.
import { readFileSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import type { Literal, SafeFields } from './log/fields.ts';
import { appendLine, readRecords } from './log/file.ts';
import { RateLimiter } from './log/rate-limiter.ts';
import { redactError, redactOutput } from './log/redact.ts';
import { paths } from './paths.ts';

export { markProgramText, type ProgramText } from './log/fields.ts';

const LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export const MAX_REPEAT_COUNT = 20;
export const REPEAT_WINDOW_MS = 600_000;
export const LOG_DIRECTORY = join(paths.home, 'logs');

type Level = (typeof LEVELS)[number];
type Fields = Record<string, unknown>;
type LogMethod = <Event extends string, const EventFields extends object>(
  event: Event & Literal<Event>,
  fields?: EventFields & SafeFields<EventFields>,
) => void;

const minLevel = LEVELS.find((level) => level === process.env.STRESSLAB_LOG_LEVEL) ?? 'info';
const limiter = new RateLimiter<string>(MAX_REPEAT_COUNT, REPEAT_WINDOW_MS, (key, suppressedCount) =>
  appendRecord('warn', 'log.suppressed', { suppressedCount, record: JSON.parse(key) }),
);
let processName: string | undefined;
let unwrittenCount = 0;

function appendRecord(level: Level, event: string, fields: Fields): void {
  const header = {
    time: new Date().toISOString(),
    level,
    process: processName,
    pid: process.pid,
    thread: threadId || undefined,
    event,
    unwrittenCount: unwrittenCount || undefined,
  };
  try {
    appendLine(LOG_DIRECTORY, JSON.stringify({ ...header, ...fields }));
    unwrittenCount = 0;
  } catch {
    unwrittenCount++;
  }
}

function writeRecord(level: Level, event: string, { error, stderr, ...values }: Fields = {}): void {
  if (processName === undefined || LEVELS.indexOf(level) < LEVELS.indexOf(minLevel)) return;
  try {
    const errors = error === undefined ? undefined : redactError(error);
    // Numbers are not part of the key, since durations and counts differ between repeats.
    const labels = Object.fromEntries(Object.entries(values).filter(([, value]) => typeof value !== 'number'));
    const origins = errors?.map(({ name, code, stack }) => [code ?? name, stack[0]].join(' '));
    if (!limiter.tryAcquire(JSON.stringify({ event, ...labels, origins }))) return;
    const output = typeof stderr === 'string' && stderr !== '' ? redactOutput(stderr) : undefined;
    appendRecord(level, event, { ...values, errors, stderr: output });
  } catch {
    // A thrown value may have getters that throw.
    unwrittenCount++;
  }
}

/** `log.warn('call.failed', { call, error })`. It never throws, and writes nothing before `startLog`. */
export const log: Record<Level, LogMethod> = {
  debug: (event, fields) => writeRecord('debug', event, fields),
  info: (event, fields) => writeRecord('info', event, fields),
  warn: (event, fields) => writeRecord('warn', event, fields),
  error: (event, fields) => writeRecord('error', event, fields),
};

/** Logs this process or thread's start, exit and uncaught exceptions. It does not change how those are handled. */
export function startLog<Name extends string>(name: Name & Literal<Name>): void {
  if (processName !== undefined) return;
  processName = name;
  const isThread = threadId > 0;
  process.on('uncaughtExceptionMonitor', (error, origin) => log.error('process.uncaught', { origin, error }));
  process.on('exit', (exitCode) => {
    limiter.flush();
    if (!isThread) writeRecord(exitCode === 0 ? 'info' : 'warn', 'process.exit', { exitCode });
  });
  if (isThread) return log.debug('thread.start');
  const { version } = JSON.parse(readFileSync(paths.packageJson, 'utf8')) as { version: string };
  const { node, v8, electron } = process.versions;
  const { ppid: parentPid, platform, arch } = process;
  writeRecord('info', 'process.start', { parentPid, version, node, v8, electron, platform, release: release(), arch });
}

/** Returns the newest records of all processes, oldest first. */
export function readLog(maxCount: number): unknown[] {
  return readRecords(LOG_DIRECTORY, maxCount);
}
