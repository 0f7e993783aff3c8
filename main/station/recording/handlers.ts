import type { RpcHandlers } from '#core/api/rpc-method.ts';
import type { recordingCalls } from '#core/api/recording.ts';
import { resolveUserPath } from '#main/platform/paths.ts';
import type { VisitService } from '#main/station/session/visit-service.ts';
import type { QualityService } from './quality-service.ts';
import type { RecordingService } from './recording-service.ts';

export function createRecordingHandlers(
  recordings: RecordingService,
  quality: QualityService,
  visits: VisitService,
): RpcHandlers<typeof recordingCalls> {
  return {
    'recording.preflight': ({ protocol }) => visits.runPreflight(protocol),
    'recording.signalCheck': () => quality.checkSignals(),
    'recording.markChannel': ({ stream, label, isBad }) => quality.markChannel(stream, label, isBad),
    'recording.setSecondFolder': ({ folder }) => recordings.setBackupDirectory(folder && resolveUserPath(folder)),
    'recording.continueIn': ({ folder }) => recordings.continueIn(resolveUserPath(folder)),
    'recording.resume': () => recordings.resumeInterrupted(),
    'recording.closeInterrupted': () => recordings.closeInterruptedExclusively(),
    'recording.check': ({ session, again }) => quality.getRecordingCheck(session, again),
    'recording.findTaps': ({ session, largestShiftS }) => quality.findTaps(session, largestShiftS),
    'recording.align': ({ session, ...alignment }) => quality.alignDevice(session, alignment),
  };
}
