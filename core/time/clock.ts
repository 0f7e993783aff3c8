/** The station's monotonic clock. It is injected, so that a rehearsal can run faster than real time. */
export interface Clock {
  nowS(): number;
}

export class SteppedClock implements Clock {
  constructor(public timeS = 0) {}

  nowS(): number {
    return this.timeS;
  }
}

/** Formats as `4:05` or `1:04:05`. */
export function formatDuration(seconds: number): string {
  const totalSeconds = Math.max(0, Math.floor(seconds));
  const formatTwoDigits = (value: number): string => String(value % 60).padStart(2, '0');
  const minutes = Math.floor(totalSeconds / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${formatTwoDigits(minutes)}`}:${formatTwoDigits(totalSeconds)}`;
}
