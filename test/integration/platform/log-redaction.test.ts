import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { redactError, redactOutput } from '#main/platform/log/redact.ts';
import { CLI_PATH } from '#test/support/cli.ts';
import { ROOT } from '#test/support/data.ts';

const CANARY = 'CANARY';
const hostileText = fc
  .array(
    fc.constantFrom(
      CANARY,
      '\n',
      ': ',
      `\n    at ${CANARY} (${CLI_PATH}:1:1)\n`,
      `\n    at ${join(ROOT, 'out', CANARY)}.js:1:1\n`,
      `\n    at node:internal/${CANARY}:1:1\n`,
      `\n${CANARY}@http://127.0.0.1:1/${CANARY}/assets/${CANARY}.js:1:1\n`,
      `\n 1: 0xab ${CANARY}::Abort()\n`,
    ),
  )
  .map((parts) => parts.join(''));

test('no property of an error is copied into the log', async () => {
  const error = fc.record({ name: hostileText, message: hostileText, stack: hostileText, code: hostileText });
  await fc.assert(
    fc.property(error, hostileText, (outer, cause) => {
      expect(JSON.stringify(redactError({ ...outer, cause }))).not.toContain(CANARY);
    }),
  );
});

test("no text of a child's standard error is copied into the log", async () => {
  await fc.assert(
    fc.property(hostileText, (text) => {
      expect(JSON.stringify(redactOutput(text))).not.toContain(CANARY);
    }),
  );
});

test('a failed spawn keeps its code and system call, without the path', () => {
  const [redacted] = redactError(spawnSync(join(ROOT, CANARY)).error);
  expect(redacted).toMatchObject({ code: 'ENOENT', syscall: 'spawnSync' });
});

test('a circular cause chain is truncated', () => {
  const error = new Error('circular');
  error.cause = error;
  expect(redactError(error)).toHaveLength(8);
});

test('a real out-of-memory crash keeps its reason and native stack', () => {
  const script = 'const rows = []; for (;;) rows.push(Array(1e5).fill(0.5));';
  const { stderr } = spawnSync(process.execPath, ['--max-old-space-size=16', '--eval', script], { encoding: 'utf8' });
  const { phrases, nativeStack } = redactOutput(stderr);
  expect(phrases).toContain('JavaScript heap out of memory');
  expect(nativeStack).toContain('node::OOMErrorHandler');
});

test('a thrown string is not copied into the log', () => {
  expect(redactError(CANARY)).toEqual([{ name: 'unknown', stack: [] }]);
});
