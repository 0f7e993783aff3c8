import { rmSync, writeFileSync } from 'node:fs';
import { launchStation, findUnshareCommand } from './processes.ts';
import { createTemporaryDirectory } from './temporary-directories.ts';

const DISK_MB = 40;

export const canMountSmallDisk = () => findUnshareCommand('--mount') !== undefined;

/** Launches a station whose study is on a small tmpfs in a private mount namespace. */
export function launchOnSmallDisk(homeDirectory: string) {
  const disk = createTemporaryDirectory();
  const mount = `mount -t tmpfs -o size=${DISK_MB}m small "$0" && exec "$@"`;
  const station = launchStation(
    homeDirectory,
    ['--study', disk],
    [...findUnshareCommand('--mount')!, 'sh', '-c', mount, disk],
  );
  const getFillerPath = () => `/proc/${station.getProcessId('acquisition')}/root${disk}/filler`;
  const fillDisk = () => {
    try {
      writeFileSync(getFillerPath(), Buffer.alloc(DISK_MB << 20));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
    }
  };
  return { ...station, disk, fillDisk, freeDisk: () => rmSync(getFillerPath()) };
}
