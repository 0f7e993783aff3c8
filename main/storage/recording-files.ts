import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InterleavingReader } from '#core/formats/xdf/attached.ts';
import type { XdfReader } from '#core/formats/xdf/reader.ts';
import type { XdfScan } from '#core/formats/xdf/scan.ts';
import { filterEventsByType } from '#core/events/session-events.ts';
import type { SessionRecord } from '#core/session/session-record.ts';
import { createFileSource } from '#main/platform/files.ts';

export type StoredRecording = Pick<SessionRecord, 'file' | 'events'>;

/** Returns the path in the study of a recording's part. `partIndex` is zero-based. */
export function getPartPath(firstFile: string, partIndex: number): string {
  return partIndex === 0 ? firstFile : firstFile.replace(/\.xdf$/, `.part-${partIndex + 1}.xdf`);
}

/** Lists the first file, the continuation files (preferring their copies in the study) and the attached files. */
export function listRecordingFiles({ file, events }: StoredRecording): string[] {
  const continuationFiles = filterEventsByType(events, 'continued').map((event, index) => {
    const studyPath = getPartPath(file, index + 1);
    return existsSync(studyPath) ? studyPath : event.file;
  });
  return [
    file,
    ...continuationFiles,
    ...filterEventsByType(events, 'attached').map((event) => join(dirname(file), event.file)),
  ];
}

/** Opens all files of a session on one timeline, with clock fitting, even sample spacing and tap alignment applied. */
export function openRecording(recording: StoredRecording, scan?: XdfScan): XdfReader {
  return new InterleavingReader(listRecordingFiles(recording).map(createFileSource), {
    evenSpacing: true,
    alignments: filterEventsByType(recording.events, 'alignment'),
    scan,
  });
}

/** The station time of the last sample or event that the recording holds, and at least `startS`. */
export function getLastSampleTimeS({ streams }: XdfReader, startS: number): number {
  return Math.max(startS, ...streams.filter(({ sampleCount }) => sampleCount > 0).map(({ lastS }) => lastS));
}
