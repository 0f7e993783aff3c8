import { statfsSync } from 'node:fs';

export function getFreeBytes(path: string): number {
  const { bavail, bsize } = statfsSync(path);
  return bavail * bsize;
}
