import { randomBytes } from 'node:crypto';
import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { getErrorMessage } from '#core/base/errors.ts';
import { log } from '#main/platform/log.ts';

const TEST_FILE_BYTES = 1 << 16;

/** Writes, syncs and reads back a file in `directory`. Returns the error message, or undefined on success. */
export async function findWriteError(directory: string): Promise<string | undefined> {
  const bytes = randomBytes(TEST_FILE_BYTES);
  const file = join(directory, `write-test-${bytes.toString('hex', 0, 4)}.tmp`);
  try {
    await writeFile(file, bytes, { flush: true });
    return bytes.equals(await readFile(file)) ? undefined : 'a test file did not read back';
  } catch (error) {
    log.warn('preflight.writeFailed', { error });
    return getErrorMessage(error).replace(/, \w+ '.*$/, '');
  } finally {
    await rm(file, { force: true }).catch(() => undefined);
  }
}
