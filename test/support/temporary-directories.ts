import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const directories: string[] = [];

export function createTemporaryDirectory() {
  directories.push(mkdtempSync(join(tmpdir(), 'stresslab-test-')));
  return directories.at(-1)!;
}

export function removeTemporaryDirectories() {
  for (const directory of directories.splice(0)) rmSync(directory, { recursive: true, force: true });
}
