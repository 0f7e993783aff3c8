import type { PhaseLabel } from '#core/protocol/labels.ts';

/** A labelled span, in seconds from the start of its file. */
export interface LabelledSegment {
  phase: string;
  label: PhaseLabel;
  startS: number;
  endS: number;
}

/** Electrode impedances, by channel label. */
export interface Impedances {
  device: string;
  timeS: number;
  kiloohms: Record<string, number>;
}

/** Events that originate from an imported file or a device. */
export type ImportEvent = { timeS: number } & (
  | { type: 'segment'; endS: number; phase: string; label: PhaseLabel }
  /** `file` is in the same directory as the session's recording. */
  | { type: 'attached'; device: string; file: string; sourceSha256: string }
  | { type: 'marker'; device: string; kind: string }
  | ({ type: 'impedances'; when: 'before' | 'after' } & Impedances)
);

export const createSegmentEvents = (segments: readonly LabelledSegment[]): ImportEvent[] =>
  segments.map(({ startS, ...segment }) => ({ type: 'segment', timeS: startS, ...segment }));
