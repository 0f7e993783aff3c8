import type { SessionEvent } from '#core/events/session-events.ts';
import type { PhaseLabel } from '#core/protocol/labels.ts';
import type { StreamInfo } from '#core/signal/stream.ts';
import { SampleScheduler } from '#core/simulation/sample-scheduler.ts';
import { SyntheticParticipant } from '#core/simulation/participant.ts';
import { Study } from '#main/station/study/database/study.ts';
import { createTemporaryDirectory } from './temporary-directories.ts';
import { storeSession } from './stored-session.ts';

export interface SyntheticVisit {
  streams: readonly StreamInfo[];
  /** The label and duration in seconds of each phase. */
  phases: [PhaseLabel, number][];
  /** A daily-life visit has ratings but no segments. */
  isDaily?: boolean;
}

/** Creates a study in which every participant has every visit, and rates only stress phases as high. */
export function createSyntheticStudy(participants: string[], visits: SyntheticVisit[]) {
  const study = new Study(createTemporaryDirectory());
  let seed = 0;
  for (const participant of participants) {
    for (const { streams, phases, isDaily } of visits) {
      let nowS = 0;
      let durationS = 0;
      const segments = phases.map(([label, lengthS], index) => {
        durationS += lengthS;
        return {
          type: 'segment',
          timeS: durationS - lengthS,
          endS: durationS,
          phase: `${label} ${index}`,
          label,
        } as const;
      });
      const events = segments.flatMap((segment): SessionEvent[] => {
        const { timeS, endS, phase, label } = segment;
        const selfReport = label === 'stress' ? 'high' : 'low';
        const report = { type: 'report', timeS, endS, phase, questionnaire: 'pss-5', scores: {}, selfReport } as const;
        return isDaily ? [report] : [segment, report];
      });
      const simulatedParticipant = new SyntheticParticipant(++seed, () => nowS);
      const sources = streams.map((info) => {
        const scheduler = new SampleScheduler(simulatedParticipant, info, 0);
        const createChunk = (fromS: number, toS: number) => {
          nowS = fromS;
          simulatedParticipant.respondTo(segments.find(({ endS }) => fromS < endS)!.label);
          return scheduler.takeDueSamples(toS);
        };
        return { info, createChunk };
      });
      storeSession(study, { participant, durationS, sources, events, chunkS: 2 });
    }
  }
  study.close();
  return study.directory;
}
