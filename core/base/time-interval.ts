/** The half-open interval [`startS`, `endS`). */
export interface TimeInterval {
  startS: number;
  endS: number;
}

export function hasOverlap(left: TimeInterval, right: TimeInterval): boolean {
  return left.startS < right.endS && right.startS < left.endS;
}

export function computeTotalDurationS(intervals: readonly TimeInterval[]): number {
  return intervals.reduce((sum, { startS, endS }) => sum + endS - startS, 0);
}

/** Returns the parts of `interval` outside `exclusions`, in order. Exclusions may overlap and be unsorted. */
export function subtractIntervals(interval: TimeInterval, exclusions: readonly TimeInterval[]): TimeInterval[] {
  const remaining: TimeInterval[] = [];
  let startS = interval.startS;
  for (const exclusion of exclusions
    .filter((candidate) => hasOverlap(interval, candidate))
    .sort((left, right) => left.startS - right.startS)) {
    if (exclusion.startS > startS) remaining.push({ startS, endS: exclusion.startS });
    startS = Math.max(startS, exclusion.endS);
  }
  return startS < interval.endS ? [...remaining, { startS, endS: interval.endS }] : remaining;
}

/** Appends to sorted `intervals`, merging with the last interval if they touch or overlap. */
export function appendInterval(intervals: TimeInterval[], startS: number, endS: number): void {
  const last = intervals.at(-1);
  if (last && last.endS >= startS) last.endS = Math.max(last.endS, endS);
  else intervals.push({ startS, endS });
}
