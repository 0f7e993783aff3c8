import type { NumericArray } from '#core/base/statistics.ts';

/** A rise from a trough to a peak. `trough` and `peak` are sample indexes. */
export interface Swing {
  trough: number;
  peak: number;
  rise: number;
}

/**
 * Finds each rise of at least `minRise` that is followed by a fall of at least `minRise`, such as an SCR or a breath.
 */
export function findSwings(signal: NumericArray, minRise: number): Swing[] {
  const swings: Swing[] = [];
  let trough = 0;
  let peak = 0;
  for (let index = 1; index < signal.length; index++) {
    const value = signal[index]!;
    const rise = signal[peak]! - signal[trough]!;
    const hasFallen = rise >= minRise && rise > 0 && signal[peak]! - value >= minRise;
    if (hasFallen) swings.push({ trough, peak, rise });
    if (hasFallen || value < signal[trough]!) {
      trough = index;
      peak = index;
    } else if (value > signal[peak]!) {
      peak = index;
    }
  }
  return swings;
}
