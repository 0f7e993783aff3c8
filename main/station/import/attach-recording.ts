import { renameSync, rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { z } from 'zod';
import type { AttachResult, attachSchema } from '#core/api/import.ts';
import { UserError } from '#core/base/errors.ts';
import { filterEventsByType } from '#core/events/session-events.ts';
import { computeFileSha256 } from '#main/platform/checksum.ts';
import type { AttachedFile } from '#main/ipc/contracts/import-jobs.ts';
import { getPartPath, listRecordingFiles } from '#main/storage/recording-files.ts';
import type { Job } from '#main/station/runtime/job-runner.ts';
import type { StudyService } from '#main/station/study/study-service.ts';
import { syncFile } from './staging.ts';

export type AttachRequest = z.infer<typeof attachSchema>;

function describeAlignment({ anchors, reference }: AttachedFile): string {
  const shifts = anchors.map(({ shiftS }) => `${shiftS.toFixed(3)} s`).join(' and ');
  if (anchors.length === 2) return `The taps at the start and the end moved it by ${shifts}.`;
  const cause = !reference
    ? 'There is no pair of accelerometers to find taps in'
    : anchors.length === 0
      ? 'No double tap was felt by both'
      : `One double tap suggests ${shifts}, to confirm in the session's report`;
  return `It is placed by clock time, which can be seconds out. ${cause}.`;
}

/** Converts `file`, aligns it with the session and stores it as the session's next part file. */
export async function attachRecording(
  studies: StudyService,
  job: Job,
  stagingDirectory: string,
  { session: sessionId, file, offsetS }: AttachRequest,
): Promise<AttachResult> {
  const { study } = studies;
  const record = study.sessions.getRecord(sessionId);
  const stagedFile = join(stagingDirectory, 'attached.xdf');
  const attached = await job.process.call('convertAttachment', record, file, offsetS, stagedFile);
  const { device, anchors, reference, sourceSha256, coveredShare } = attached;
  if (filterEventsByType(record.events, 'attached').some((event) => event.sourceSha256 === sourceSha256))
    throw new UserError(`${basename(file)} is attached to this session already. Nothing was changed.`);

  await syncFile(stagedFile);
  const targetFile = getPartPath(record.file, listRecordingFiles(record).length);
  const fileEntry = {
    name: basename(targetFile),
    bytes: statSync(stagedFile).size,
    sha256: await computeFileSha256(stagedFile),
  };
  const timeS = record.startS;
  studies.update(
    () => {
      study.sessions.addEvent(sessionId, { type: 'attached', timeS, device, file: fileEntry.name, sourceSha256 });
      // A single tap could be a chance match, so the operator must confirm it.
      if (reference && anchors.length === 2)
        study.sessions.addEvent(sessionId, {
          type: 'alignment',
          timeS,
          device,
          anchors,
          reference: reference.device,
          uncertaintyS: reference.uncertaintyS,
        });
      const check = study.sessions.getCheck(sessionId);
      if (check?.files.length) study.sessions.setCheck(sessionId, { ...check, files: [...check.files, fileEntry] });
      renameSync(stagedFile, targetFile);
    },
    { onRollback: () => rmSync(targetFile, { force: true }) },
  );
  const summaryText = `Attached as "${device}", covering ${Math.round(100 * coveredShare)}% of the session. ${describeAlignment(attached)}`;
  return { device, coveredShare, taps: anchors, summary: summaryText };
}
