import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');
const SHARED_DIRECTORY = resolve(ROOT, '../shared');
const DATA_DIRECTORY = process.env.STRESSLAB_DATA ?? join(SHARED_DIRECTORY, 'data');

export const getDataPath = (path: string) => join(DATA_DIRECTORY, path);

interface Skippable {
  skip(condition: boolean, note?: string): void;
}

/** Skips a test if the public recordings are missing. In CI, fails instead if the shared directory exists. */
export function skipUnlessData(context: Skippable) {
  if (existsSync(DATA_DIRECTORY)) return;
  const message = `The data directory "${DATA_DIRECTORY}" does not exist. Set STRESSLAB_DATA to the public recordings.`;
  if (process.env.CI && existsSync(SHARED_DIRECTORY)) throw new Error(message);
  context.skip(true, message);
}

export function findProgram(...names: string[]) {
  const directories = (process.env.PATH ?? '').split(delimiter);
  return names
    .flatMap((name) => directories.map((directory) => join(directory, name)))
    .find((path) => existsSync(path));
}

/** Skips a test if a dependency is missing, except in CI, which must install every dependency. */
export function skipUnlessInstalled(context: Skippable, isPresent: unknown, dependencyName: string) {
  context.skip(!isPresent && !process.env.CI, `${dependencyName} is not installed`);
}
