import { basename } from 'node:path';
import { getFileDurationS } from '#core/formats/source.ts';
import { ATTACHED_ORIGIN } from '#core/formats/xdf/attached.ts';
import { UserError } from '#core/base/errors.ts';
import { makeNamesUnique } from '#core/signal/roles.ts';
import { findChannelsByRole, sliceChunk, type Chunk } from '#core/signal/stream.ts';
import { findPartitionPoint } from '#core/base/statistics.ts';
import type { SessionRecord } from '#core/session/session-record.ts';
import { formatDuration } from '#core/time/clock.ts';
import { matchTaps, measureMotion } from '#core/time/taps.ts';
import { openRecordingPath } from '#main/storage/import-sources.ts';
import type { AttachedFile } from '#main/ipc/contracts/import-jobs.ts';
import { openRecording } from '#main/storage/recording-files.ts';
import { writeRecording } from './write.ts';

/**
 * Maximum clock error of a wristband. Samples further outside the session are dropped, since they may be another
 * person's.
 */
const MAX_SHIFT_S = 30;

const parseUnixTimeS = (iso: string | null | undefined): number =>
  iso && /(Z|[-+]\d\d:\d\d)$/.test(iso) ? Date.parse(iso) / 1000 : NaN;

export function convertAttachment(
  session: SessionRecord,
  file: string,
  requestedOffsetS: number | undefined,
  xdfFile: string,
): AttachedFile {
  const recording = openRecordingPath(file);
  const name = basename(file);
  const sessionDurationS = session.endS! - session.startS;
  const offsetS = requestedOffsetS ?? parseUnixTimeS(recording.startedAt) - parseUnixTimeS(session.startedAt);
  if (Number.isNaN(offsetS))
    throw new UserError(
      `${name} and the session do not both have a clock time with a time zone. Say how many seconds after the session the file starts.`,
    );
  const coveredFraction =
    (Math.min(sessionDurationS, offsetS + getFileDurationS(recording)) - Math.max(0, offsetS)) / sessionDurationS;
  if (!(coveredFraction > 0))
    throw new UserError(
      `${name} starts ${formatDuration(Math.abs(offsetS))} ${offsetS < 0 ? 'before' : 'after'} the session, and covers none of it. Choose the right file, or say when it starts.`,
    );

  const reader = openRecording(session);
  const deviceNames = [...new Set(reader.streams.map(({ device }) => device))];
  const device = makeNamesUnique([...deviceNames, `${recording.tracks[0]?.stream.device ?? 'File'} archive`]).at(-1)!;
  const accelerationStream = recording.tracks.find(
    ({ stream }) => findChannelsByRole(stream, 'acceleration').length > 0,
  )?.stream;
  const accelerationChunks: Chunk[] = [];
  const sourceSha256 = writeRecording(recording, xdfFile, {
    firstStreamId: 1 + Math.max(...reader.streams.map(({ id }) => id)),
    transformStream: (stream) => ({ ...stream, device, origin: { ...stream.origin, ...ATTACHED_ORIGIN } }),
    transformChunk(chunk, stream) {
      const timesS = chunk.timesS.map((timeS) => timeS + offsetS + session.startS);
      const countSamplesBefore = (limitS: number): number =>
        findPartitionPoint(timesS.length, (index) => timesS[index]! < limitS);
      const croppedChunk = sliceChunk(
        { timesS, values: chunk.values },
        countSamplesBefore(session.startS - MAX_SHIFT_S),
        countSamplesBefore(session.endS! + MAX_SHIFT_S),
      );
      if (stream === accelerationStream) accelerationChunks.push(croppedChunk);
      return croppedChunk;
    },
  });

  const reference = reader.streams
    .filter(
      (stream) => stream.rateHz > 0 && stream.sampleCount > 0 && findChannelsByRole(stream, 'acceleration').length > 0,
    )
    .sort((left, right) => right.rateHz - left.rateHz)[0];
  if (!reference || !accelerationStream) return { device, anchors: [], sourceSha256, coveredShare: coveredFraction };
  const jolts = [
    measureMotion(reference, reader.readChunks([reference])),
    measureMotion(accelerationStream, accelerationChunks),
  ] as const;
  const uncertaintyS = (jolts[0].periodS + jolts[1].periodS) / 2;
  const anchors = matchTaps(...jolts, MAX_SHIFT_S);
  return {
    device,
    anchors,
    sourceSha256,
    coveredShare: coveredFraction,
    reference: { device: reference.device, uncertaintyS },
  };
}
