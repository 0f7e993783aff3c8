export const SPLITS = [
  { id: 'participant', name: 'Leave one participant out' },
  { id: 'groups', name: 'Folds of participants' },
  { id: 'personal', name: 'Personal models, split in time' },
] as const;

export type Split = (typeof SPLITS)[number]['id'];

export interface SplitPlan {
  split: Split;
  /** Fold count. The `participant` split ignores it. */
  folds: number;
}

/** Leave-one-participant-out takes time quadratic in the participant count. */
const MAX_LEAVE_ONE_OUT_PARTICIPANTS = 100;

export function getDefaultSplit(participantCount: number): SplitPlan {
  return participantCount > MAX_LEAVE_ONE_OUT_PARTICIPANTS
    ? { split: 'groups', folds: 10 }
    : { split: 'participant', folds: 5 };
}
