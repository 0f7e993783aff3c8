import { proposeAlignments } from '#core/quality/tap-proposals.ts';
import type { RecordingJobs } from '#main/ipc/contracts/recording-jobs.ts';
import { openRecording } from '#main/storage/recording-files.ts';
import { checkRecording } from './check.ts';

export const recordingJobs: RecordingJobs = {
  checkRecording,
  findTaps: ({ file, events }, largestShiftS) =>
    proposeAlignments(
      openRecording({ file, events: events.filter(({ type }) => type !== 'alignment') }),
      largestShiftS,
    ),
};
