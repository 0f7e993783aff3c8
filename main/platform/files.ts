import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createNotUtf8Error, type ByteSource } from '#core/formats/source.ts';
import { UserError, getErrorMessage } from '#core/base/errors.ts';
import { inflate, unzip } from './zip.ts';

const MAX_TEXT_BYTES = 100e6;

function getFileSize(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile()) return stats.size;
  throw new UserError(`There is no file at ${path}. Check its name and folder.`);
}

/** Opens the file for each read, so that nothing needs closing. Callers read in large blocks. */
export function createFileSource(path: string): ByteSource {
  const byteLength = getFileSize(path);
  return {
    name: basename(path),
    byteLength,
    openSibling(name) {
      // `name` comes from a file header, so only its base name is used, to prevent path traversal.
      const siblingPath = join(
        dirname(path),
        name
          .split(/[/\\\0]/)
          .at(-1)!
          .slice(0, 200),
      );
      return statSync(siblingPath, { throwIfNoEntry: false })?.isFile() ? createFileSource(siblingPath) : undefined;
    },
    inflate,
    unzip: (isSelected, maxBytes) => unzip(createFileSource(path), isSelected, maxBytes),
    read(position, length, reusableBuffer) {
      const byteCount = Math.max(0, Math.min(length, byteLength - position));
      const bytes = reusableBuffer ?? Buffer.allocUnsafeSlow(byteCount);
      const descriptor = openSync(path, 'r');
      try {
        return new Uint8Array(bytes.buffer, bytes.byteOffset, readSync(descriptor, bytes, 0, byteCount, position));
      } finally {
        closeSync(descriptor);
      }
    },
  };
}

export function readText(path: string): string {
  if (getFileSize(path) > MAX_TEXT_BYTES)
    throw new UserError(`${path} is over ${MAX_TEXT_BYTES / 1e6} MB. Check that it is the right file.`);
  const bytes = readFileSync(path);
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw createNotUtf8Error(path);
  }
}

export function readJson(path: string): unknown {
  const text = readText(path);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new UserError(`${path} is damaged (${getErrorMessage(error)}). Restore it from a backup, or remove it.`, {
      cause: error,
    });
  }
}
