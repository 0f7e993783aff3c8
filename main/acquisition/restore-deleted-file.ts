import { closeSync, mkdirSync, openSync, readSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';

const BLOCK_BYTES = 4 << 20;

/**
 * Copies a deleted but still open file back to `file`, block by block, while appends continue. `onRestored` receives
 * the new descriptor synchronously after the last block, when both files are identical.
 */
export async function restoreDeletedFile(
  deletedDescriptor: number,
  file: string,
  onRestored: (descriptor: number) => void,
): Promise<void> {
  mkdirSync(dirname(file), { recursive: true });
  const restoredDescriptor = openSync(file, 'ax+');
  const buffer = Buffer.alloc(BLOCK_BYTES);
  try {
    for (let offset = 0; ; offset += BLOCK_BYTES) {
      const length = readSync(deletedDescriptor, buffer, 0, BLOCK_BYTES, offset);
      writeFileSync(restoredDescriptor, buffer.subarray(0, length));
      if (length < BLOCK_BYTES) break;
      await pause();
    }
  } catch (error) {
    closeSync(restoredDescriptor);
    rmSync(file);
    throw error;
  }
  onRestored(restoredDescriptor);
}
