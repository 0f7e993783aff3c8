import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { runCli } from '#test/support/cli.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { createMaxRow, runPeer, createSpeedupRow } from '../row.ts';
import { LENGTH_FACTOR, storeStandardRig } from '../standard-rig.ts';

const HOURS = LENGTH_FACTOR;

/**
 * Times an export and sums both processes' peak memory. The job process is killed, so it records its peak on every IPC
 * message.
 */
async function timeExport(study: string, format: string, outputDirectory: string) {
  const peakMemoryDirectory = createTemporaryDirectory();
  const hook = join(peakMemoryDirectory, 'hook.mjs');
  writeFileSync(
    hook,
    `import { writeFileSync } from 'node:fs';
     const note = () => writeFileSync(${JSON.stringify(peakMemoryDirectory)} + (process.send ? '/job' : '/station'), String(process.resourceUsage().maxRSS));
     const send = process.send?.bind(process);
     if (send) process.send = (...args) => (note(), send(...args));
     process.on('exit', note);`,
  );
  const { NODE_OPTIONS = '' } = process.env;
  process.env.NODE_OPTIONS = `${NODE_OPTIONS} --import ${pathToFileURL(hook).href}`;
  const startMs = performance.now();
  await runCli('export', '--study', study, '--format', format, '--out', outputDirectory);
  const seconds = (performance.now() - startMs) / 1000;
  process.env.NODE_OPTIONS = NODE_OPTIONS;
  return {
    seconds,
    megabytes: ['job', 'station'].reduce(
      (sum, name) => sum + Number(readFileSync(join(peakMemoryDirectory, name), 'utf8')) / 1024,
      0,
    ),
  };
}

/** The peer starts from an hour's samples in memory, so a longer run scales its time. Ours includes starting, reading and checksums. */
export async function measure() {
  const { studyDirectory } = storeStandardRig(3600 * HOURS);
  const outputDirectory = createTemporaryDirectory();
  const result = await timeExport(studyDirectory, 'bids', outputDirectory);
  rmSync(studyDirectory, { recursive: true });
  const peer = runPeer('write-bids.py', outputDirectory, createTemporaryDirectory());
  rmSync(outputDirectory, { recursive: true });
  const description = `Write BIDS, ${HOURS} h of the standard rig`;
  return [
    createSpeedupRow(
      `${description} (MNE-BIDS and pandas)`,
      result.seconds,
      's',
      HOURS * (Number(peer.eeg) + Number(peer.physio)),
      2,
    ),
    createSpeedupRow(
      `${description} (MNE-BIDS alone, which writes only the EEG)`,
      result.seconds,
      's',
      HOURS * Number(peer.eeg),
      2,
    ),
    createMaxRow(`${description}: peak memory of both processes`, result.megabytes, 'MB', 300, peer.megabytes),
  ];
}
