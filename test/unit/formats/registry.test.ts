import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { ROOT } from '#test/support/data.ts';
import { memoize } from '#test/support/memoize.ts';

describe('opening corrupted files', () => {
  const runFuzzer = memoize(async () => {
    const script = join(ROOT, 'test/support/fuzz-readers.ts');
    const { stdout } = await promisify(execFile)(process.execPath, [
      '--max-old-space-size=128',
      '--import',
      'tsx',
      script,
    ]);
    return JSON.parse(stdout);
  });

  test('throws only UserError', async () => {
    const { unexpectedErrors } = await runFuzzer();
    expect(unexpectedErrors).toEqual([]);
  });

  test('covers both rejected and readable files', async () => {
    const { rejectedCount, readCount } = await runFuzzer();
    expect(Math.min(rejectedCount, readCount)).toBeGreaterThan(300);
  });

  test('uses less than 300 MB', async () => {
    const { peakMegabytes } = await runFuzzer();
    expect(peakMegabytes).toBeLessThan(300);
  });
});
