import type { StreamInfo } from '#core/signal/stream.ts';
import { getFileDurationS, type Annotation, type RecordingFile } from './source.ts';
import type { LabelledSegment } from '#core/events/import-events.ts';
import { extractMarkers } from './xdf/file.ts';

export interface FileDescription {
  startedAt: string | null;
  durationS: number;
  streams: (StreamInfo & { samples: number })[];
  /** Annotations and text markers, in order. */
  events: Annotation[];
  /** The labelled segments stored in the file. */
  segments: LabelledSegment[];
  remarks: string[];
}

export function describeFile(file: RecordingFile): FileDescription {
  const { startedAt = null, tracks, irregularTracks, annotations = [], segments = [], remarks = [] } = file;
  return {
    startedAt,
    durationS: getFileDurationS(file),
    streams: [
      ...tracks.map(({ stream, sampleCount }) => ({ ...stream, samples: sampleCount })),
      ...irregularTracks.map(({ stream, chunk }) => ({ ...stream, samples: chunk.timesS.length })),
    ],
    events: [...annotations, ...irregularTracks.flatMap(extractMarkers)].sort(
      (left, right) => left.timeS - right.timeS,
    ),
    segments,
    remarks,
  };
}
