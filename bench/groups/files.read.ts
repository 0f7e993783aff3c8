import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { createMaxRow, createInfoRow, runPeer, createSpeedupRow } from '../row.ts';
import { LENGTH_FACTOR as HOURS, storeStandardRig } from '../standard-rig.ts';

function measureRead(file: string): { seconds: number; megabytes: number } {
  const script = join(import.meta.dirname, '../read-file.ts');
  return JSON.parse(execFileSync(process.execPath, ['--import', 'tsx', script, file], { encoding: 'utf8' }));
}

/** MNE holds a whole file in memory, so the peers always read one hour, and a longer run scales their time. */
export function measure() {
  const edfFile = join(createTemporaryDirectory(), 'rig.edf');
  runPeer('read-files.py', 'make', edfFile, '1');
  const peer = runPeer('read-files.py', 'read', edfFile);
  if (HOURS !== 1) runPeer('read-files.py', 'make', edfFile, String(HOURS));
  const edf = measureRead(edfFile);
  rmSync(edfFile);
  const { studyDirectory, record } = storeStandardRig(3600 * HOURS);
  // The peers' hour is in the disk cache. A long file is not until it has been read once.
  const firstRead = measureRead(record.file);
  const xdf = measureRead(record.file);
  const { pyxdf } = HOURS === 1 ? runPeer('read-files.py', 'xdf', record.file) : { pyxdf: undefined };
  rmSync(studyDirectory, { recursive: true });

  const description = `${HOURS} h of the standard rig`;
  const xdfPeer = pyxdf ? 'pyxdf' : 'without pyxdf: the faster of MNE and pyEDFlib on the same signals as EDF';
  return [
    createSpeedupRow(`Read EDF, ${description} (MNE)`, edf.seconds, 's', HOURS * peer.mne, 2),
    createSpeedupRow(`Read EDF, ${description} (pyEDFlib)`, edf.seconds, 's', HOURS * peer.pyedflib, 2),
    createMaxRow(
      `Read EDF, ${description}: peak memory`,
      edf.megabytes,
      'MB',
      300,
      HOURS === 1 ? peer.megabytes : null,
    ),
    createSpeedupRow(
      `Read XDF, ${description} (${xdfPeer})`,
      xdf.seconds,
      's',
      pyxdf ?? HOURS * Math.min(peer.mne, peer.pyedflib),
      2,
    ),
    createInfoRow(`Read XDF, ${description}: the first time, which may wait for the disk`, firstRead.seconds, 's'),
    createMaxRow(`Read XDF, ${description}: peak memory`, xdf.megabytes, 'MB', 300),
  ];
}
