import { findPartitionPoint } from '#core/base/statistics.ts';

/** The labels that an experimenter can assign to a phase. */
export const PHASE_LABELS = [
  'baseline',
  'stress',
  'preparation',
  'recovery',
  'rest',
  'control',
  'amusement',
  'meditation',
  'transition',
  'other',
  'none',
] as const;
export type PhaseLabel = (typeof PHASE_LABELS)[number];

/** The known-context label. The four additional values derive from session events or review corrections. */
export type Label = PhaseLabel | 'paused' | 'abandoned' | 'excluded' | 'artefact';

export const POSTURES = ['seated', 'standing', 'walking', 'lying'] as const;
export const EYES = ['open', 'closed'] as const;

/** A labelled half-open interval, [`startS`, `endS`). */
export interface Span {
  startS: number;
  endS: number;
  phase: string;
  label: Label;
  /** 1-based attempt number within the phase. */
  attempt: number;
  /** `posture`, `speech` and `eyes` are set only for protocol phases. */
  posture?: (typeof POSTURES)[number];
  speech?: boolean;
  eyes?: (typeof EYES)[number];
}

/** Whether `label` denotes an experimental condition. */
export function isCondition(label: Label): boolean {
  return !['none', 'transition', 'paused', 'abandoned', 'excluded', 'artefact'].includes(label);
}

/** Returns the span that contains `timeS`. `spans` must be sorted and must not overlap. */
export function findSpanAt(spans: readonly Span[], timeS: number): Span | undefined {
  const span = spans[findPartitionPoint(spans.length, (index) => spans[index]!.startS <= timeS) - 1];
  return span && timeS < span.endS ? span : undefined;
}

export function shiftSpans(spans: readonly Span[], byS: number): Span[] {
  return spans.map((span) => ({ ...span, startS: span.startS + byS, endS: span.endS + byS }));
}
