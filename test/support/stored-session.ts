import { XdfEncoder } from '#core/formats/xdf/encoder.ts';
import { EVENT_STREAM } from '#core/formats/xdf/events.ts';
import type { SessionEvent } from '#core/events/session-events.ts';
import type { Protocol } from '#core/protocol/protocol.ts';
import type { Chunk, Role, StreamInfo } from '#core/signal/stream.ts';
import { OutputFile } from '#main/jobs/output-file.ts';
import type { Study } from '#main/station/study/database/study.ts';

export interface SampleSource {
  info: StreamInfo;
  /** Returns the samples in [fromS, toS), in seconds from the session start. */
  createChunk(fromS: number, toS: number): Chunk;
}

export interface SessionSpec {
  participant: string;
  durationS: number;
  sources: SampleSource[];
  /** Event times are relative to the session start. */
  events: SessionEvent[];
  protocol?: Protocol;
  startedAt?: string;
  title?: string;
  chunkS?: number;
}

/** The session start on the station clock, which is never zero in practice. */
export const START_S = 5000;

export function createStreamInfo(device: string, rateHz: number, channels: [string, string, Role][]): StreamInfo {
  const described = channels.map(([label, unit, role]) => ({ label, unit, role }));
  return { device, name: device, rateHz, format: 'float32', channels: described, site: 'unknown', jitterS: 0 };
}

/** Creates a source whose sample `n` has the time `n / trueRateHz`. */
export function createFormulaSource(
  info: StreamInfo,
  getValue: (sample: number, channel: number) => number,
  { trueRateHz = info.rateHz, isLost }: { trueRateHz?: number; isLost?: (sample: number) => boolean } = {},
): SampleSource {
  return {
    info,
    createChunk(fromS, toS) {
      const firstIndex = Math.ceil(fromS * trueRateHz);
      const samples = Array.from(
        { length: Math.ceil(toS * trueRateHz) - firstIndex },
        (_, index) => firstIndex + index,
      ).filter((sample) => !isLost?.(sample));
      return {
        timesS: Float64Array.from(samples, (sample) => sample / trueRateHz),
        values: Float32Array.from(
          samples.flatMap((sample) => info.channels.map((_, channel) => getValue(sample, channel))),
        ),
      };
    },
  };
}

/** Stores a finished session in `study`, in the recorder's format. */
export function storeSession(study: Study, spec: SessionSpec) {
  const {
    durationS,
    sources,
    protocol,
    startedAt = '2031-05-17T14:30:00.000+02:00',
    title = 'Made',
    chunkS = 1,
  } = spec;
  const participant = study.addParticipant(spec.participant);
  const visit = study.sessions.getNextVisit(participant);
  const record = study.sessions.add({
    participant,
    visit,
    origin: 'recorded',
    title,
    startedAt,
    startS: START_S,
    endS: START_S + durationS,
    protocol,
  });
  study.runTransaction(() => {
    for (const event of spec.events) {
      const times = Object.entries(event).filter(([key]) => ['timeS', 'endS', 'onsetS'].includes(key));
      study.sessions.addEvent(record.id, {
        ...event,
        ...Object.fromEntries(times.map(([key, timeS]) => [key, START_S + Number(timeS)])),
      });
    }
  });
  const file = new OutputFile(record.file);
  const encoder = new XdfEncoder(file.write, startedAt);
  [EVENT_STREAM, ...sources.map(({ info }) => info)].forEach((info, index) => encoder.addStream(index + 1, info));
  for (let step = 0; step * chunkS < durationS; step++) {
    sources.forEach((source, index) => {
      const { timesS, values } = source.createChunk(step * chunkS, Math.min(durationS, (step + 1) * chunkS));
      encoder.addSamples(index + 2, { timesS: timesS.map((timeS) => START_S + timeS), values });
    });
  }
  encoder.finish();
  file.close();
  return record;
}
