// The log is a series of numbered, append-only segments. No file is ever renamed, so concurrent writers need no lock.
import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  readdirSync,
  rmSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';

export const MAX_SEGMENT_BYTES = 1_000_000;
export const MAX_SEGMENT_COUNT = 5;
const SEGMENT_NAME = /^stresslab-(\d{6,})\.log$/;
const NEWLINE = 0x0a;

function getSegmentPath(directory: string, index: number): string {
  return join(directory, `stresslab-${String(index).padStart(6, '0')}.log`);
}

/** Oldest first. */
function listSegmentIndexes(directory: string): number[] {
  return readdirSync(directory)
    .flatMap((name) => SEGMENT_NAME.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((left, right) => left - right);
}

/** Returns false, without writing, if the segment has reached `MAX_SEGMENT_BYTES`. */
function appendToSegment(path: string, line: string): boolean {
  const descriptor = openSync(path, 'a+');
  try {
    const { size } = fstatSync(descriptor);
    if (size >= MAX_SEGMENT_BYTES) return false;
    // A write to a full disk can leave an incomplete line, which must not corrupt the next one.
    const lastByte = Buffer.of(NEWLINE);
    if (size > 0) readSync(descriptor, lastByte, 0, 1, size - 1);
    const bytes = Buffer.from(`${lastByte[0] === NEWLINE ? '' : '\n'}${line}\n`);
    // A single append is not interleaved with those of other processes.
    const writtenByteCount = writeSync(descriptor, bytes);
    if (writtenByteCount < bytes.length) throw new Error(`Wrote ${writtenByteCount} of ${bytes.length} bytes.`);
    return true;
  } finally {
    closeSync(descriptor);
  }
}

/** Synchronous, so that the line survives a crash of this process. Throws if the write fails. */
export function appendLine(directory: string, line: string): void {
  mkdirSync(directory, { recursive: true });
  const indexes = listSegmentIndexes(directory);
  let index = indexes.at(-1) ?? 1;
  while (!appendToSegment(getSegmentPath(directory, index), line)) index++;
  for (const expiredIndex of indexes.filter((older) => older <= index - MAX_SEGMENT_COUNT)) {
    try {
      rmSync(getSegmentPath(directory, expiredIndex));
    } catch {
      // Another process has removed it or has it open. The next append tries again.
    }
  }
}

/** Returns the newest `maxCount` complete records, oldest first. Unreadable segments and lines are skipped. */
export function readRecords(directory: string, maxCount: number): unknown[] {
  const records: unknown[] = [];
  for (const index of tryRead(() => listSegmentIndexes(directory)).reverse()) {
    const lines = tryRead(() => readFileSync(getSegmentPath(directory, index), 'utf8').split('\n'));
    for (const line of lines.reverse()) {
      if (records.length === maxCount) return records.reverse();
      records.push(...tryRead<unknown>(() => [JSON.parse(line)]));
    }
  }
  return records.reverse();
}

function tryRead<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch {
    return [];
  }
}
