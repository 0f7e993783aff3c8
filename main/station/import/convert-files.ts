import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '#core/base/errors.ts';
import type { ConvertedFile, ImportEntry } from '#main/ipc/contracts/import-jobs.ts';
import type { Job, JobProcess } from '#main/station/runtime/job-runner.ts';
import { syncFile } from './staging.ts';

export type ConvertedEntry = ImportEntry & ConvertedFile & { xdfFile: string };

export function isSamePseudonym(left: string, right: string): boolean {
  return left.toLowerCase() === right.toLowerCase();
}

/** Converts the entries to XDF on `processCount` processes. If several fail, it throws the earliest entry's error. */
export async function convertFiles(
  job: Job,
  entries: readonly ImportEntry[],
  stagingDirectory: string,
  processCount: number,
): Promise<ConvertedEntry[]> {
  const outcomes: Promise<ConvertedEntry>[] = [];
  let hasFailed = false;
  const markFailed = (): void => {
    hasFailed = true;
  };
  const runWorker = async (jobProcess: JobProcess): Promise<void> => {
    while (!hasFailed && outcomes.length < entries.length) {
      const entry = entries[outcomes.length]!;
      const xdfFile = join(stagingDirectory, `${outcomes.length}.xdf`);
      if (jobProcess === job.process) job.beginPart(outcomes.length, entries.length);
      const written = jobProcess.call('convert', entry, xdfFile);
      // Sync this file while the next one is converted.
      const synced = written.then((metadata) => syncFile(xdfFile).then(() => ({ ...entry, ...metadata, xdfFile })));
      synced.catch(markFailed);
      outcomes.push(synced);
      await written.catch(markFailed);
    }
  };
  await Promise.all(
    Array.from({ length: processCount }, (_, index) => runWorker(index === 0 ? job.process : job.addProcess())),
  );
  await Promise.allSettled(outcomes);
  const converted: ConvertedEntry[] = [];
  for (const outcome of outcomes) converted.push(await outcome);
  return converted;
}

/** Throws if two entries have the same content but different participants or labels. */
export function assertNoConflictingDuplicates(files: readonly ConvertedEntry[]): void {
  for (const [first, ...others] of Map.groupBy(files, ({ sourceSha256 }) => sourceSha256).values()) {
    const duplicate = others.find(
      ({ participant, segments }) =>
        !isSamePseudonym(participant, first!.participant) || !isDeepStrictEqual(segments, first!.segments),
    );
    if (duplicate)
      throw new UserError(
        `${duplicate.file} and ${first!.file} are the same recording. Nothing was imported. Leave one out.`,
      );
  }
}
