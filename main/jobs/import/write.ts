import { createHash } from 'node:crypto';
import { readFileChunks, getFileDurationS, createFileStreamInfo, type RecordingFile } from '#core/formats/source.ts';
import type { XdfEncoder } from '#core/formats/xdf/encoder.ts';
import { makeNamesUnique } from '#core/signal/roles.ts';
import { isNumeric, type Chunk, type StreamInfo } from '#core/signal/stream.ts';
import { OutputFile, createXdfEncoder } from '#main/jobs/output-file.ts';
import { reportProgress } from '#main/jobs/progress.ts';

const BOUNDARY_INTERVAL_BYTES = 4e6;

export interface WriteOptions {
  firstStreamId: number;
  /** Returns the stream's metadata for the output, or undefined to omit the stream. */
  transformStream(stream: StreamInfo): StreamInfo | undefined;
  transformChunk?: (chunk: Chunk, stream: StreamInfo) => Chunk;
  /** Called before the recording's streams are written. */
  writePreamble?(encoder: XdfEncoder): void;
}

/** Writes a recording as XDF, with its annotations as a marker stream. Returns the checksum of its samples. */
export function writeRecording(recording: RecordingFile, xdfFile: string, options: WriteOptions): string {
  const { tracks, irregularTracks, annotations = [], startedAt } = recording;
  const { firstStreamId, transformChunk = (chunk: Chunk) => chunk } = options;
  const streams = [...tracks, ...irregularTracks].map(({ stream }) => stream);
  const markerChannels = [{ label: 'Marker', unit: '', role: 'marker' as const }];
  const markerName = makeNamesUnique([...streams.map(({ name }) => name), 'Markers']).at(-1)!;
  if (annotations.length > 0)
    streams.push({ ...createFileStreamInfo(streams[0]!.device, markerName, 0, markerChannels), format: 'string' });

  const output = new OutputFile(xdfFile);
  const encoder = createXdfEncoder(output, startedAt);
  options.writePreamble?.(encoder);
  const isIncluded = streams.map((sourceStream, index) => {
    const labels = makeNamesUnique(sourceStream.channels.map(({ label }) => label));
    const stream = options.transformStream(sourceStream);
    if (!stream) return false;
    encoder.addStream(firstStreamId + index, {
      ...stream,
      channels: stream.channels.map((channel, channelIndex) => ({ ...channel, label: labels[channelIndex]! })),
    });
    // The times are already on the session's clock. A zero offset prevents readers' warnings about missing clock data.
    encoder.addClockOffset(firstStreamId + index, { sourceTimeS: 0, offsetS: 0 });
    return true;
  });
  const sortedAnnotations = annotations.toSorted((left, right) => left.timeS - right.timeS);
  const markers = {
    timesS: Float64Array.from(sortedAnnotations, ({ timeS }) => timeS),
    values: sortedAnnotations.map(({ text }) => text),
  };
  if (sortedAnnotations.length > 0)
    encoder.addSamples(firstStreamId + streams.length - 1, transformChunk(markers, streams.at(-1)!));

  const hash = createHash('sha256').update(startedAt ?? '');
  const durationS = getFileDurationS(recording);
  let boundaryByte = 0;
  for (const chunk of readFileChunks(recording)) {
    hash.update(isNumeric(chunk) ? chunk.values : chunk.timesS);
    if (streams[chunk.index]!.rateHz > 0) reportProgress(chunk.timesS[0]! / durationS);
    if (isIncluded[chunk.index])
      encoder.addSamples(firstStreamId + chunk.index, transformChunk(chunk, streams[chunk.index]!));
    if (output.writtenBytes - boundaryByte < BOUNDARY_INTERVAL_BYTES) continue;
    encoder.addBoundary();
    boundaryByte = output.writtenBytes;
  }
  encoder.finish();
  output.close();
  return hash.digest('hex');
}
