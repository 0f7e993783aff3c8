import { execFile } from 'node:child_process';
import { appendFileSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { MAX_SEGMENT_BYTES, MAX_SEGMENT_COUNT, appendLine, readRecords } from '#main/platform/log/file.ts';
import { RateLimiter } from '#main/platform/log/rate-limiter.ts';
import { ROOT } from '#test/support/data.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';

const PADDING_LENGTH = 2000;
const WRITER = `
  import { appendLine } from './main/platform/log/file.ts';
  const [directory, writer, count] = process.argv.slice(1);
  for (let index = 0; index < count; index++)
    appendLine(directory, JSON.stringify({ writer, index, padding: 'x'.repeat(${PADDING_LENGTH}) }));
`;

async function runWriters(directory: string, writers: string[], recordCount: number) {
  const args = ['--import', 'tsx', '--input-type=module', '--eval', WRITER, directory];
  await Promise.all(
    writers.map((writer) =>
      promisify(execFile)(process.execPath, [...args, writer, String(recordCount)], { cwd: ROOT }),
    ),
  );
}

test('concurrent writers lose, reorder and interleave no record while the log rotates', async () => {
  const directory = createTemporaryDirectory();
  const writers = ['a', 'b', 'c', 'd'];
  await runWriters(directory, writers, 500);
  const records = readRecords(directory, Infinity) as { writer: string; index: number }[];
  expect(readdirSync(directory).length).toBeGreaterThan(3);
  for (const writer of writers) {
    const indexes = records.filter((record) => record.writer === writer).map(({ index }) => index);
    expect(indexes).toEqual([...Array(500).keys()]);
  }
});

test('concurrent writers keep the size of the log bounded', async () => {
  const directory = createTemporaryDirectory();
  await runWriters(directory, ['a', 'b', 'c'], 1500);
  const sizes = readdirSync(directory).map((name) => statSync(join(directory, name)).size);
  expect(sizes).toHaveLength(MAX_SEGMENT_COUNT);
  expect(Math.max(...sizes)).toBeLessThan(MAX_SEGMENT_BYTES + 4 * PADDING_LENGTH);
});

test('an incomplete line does not corrupt the next record', () => {
  const directory = createTemporaryDirectory();
  appendLine(directory, '1');
  const file = join(directory, readdirSync(directory)[0]!);
  appendFileSync(file, '{"event":');
  appendLine(directory, '2');
  expect(readFileSync(file, 'utf8')).toBe('1\n{"event":\n2\n');
  expect(readRecords(directory, 10)).toEqual([1, 2]);
});

test('reading returns the newest records, oldest first', () => {
  const directory = createTemporaryDirectory();
  for (const line of ['1', '2', '3']) appendLine(directory, line);
  expect(readRecords(directory, 2)).toEqual([2, 3]);
});

test('the rate limiter reports the suppressed count and admits the key again in the next window', () => {
  const reports: unknown[] = [];
  const limiter = new RateLimiter<string>(2, 100, (...report) => reports.push(report));
  const results = [0, 1, 2, 3, 100].map((nowMs) => limiter.tryAcquire('key', nowMs));
  expect(results).toEqual([true, true, false, false, true]);
  expect(reports).toEqual([['key', 2]]);
});
