import { NEIGHBOURS, SITES } from './montage.ts';

/** Segments are resampled to this rate, so that models are independent of the amplifier. */
export const EEG_RATE_HZ = 128;
/** A row holds the 19 sites and the mastoid mean, which also pads it to a multiple of the SIMD width. */
export const EEG_ROW_WIDTH = SITES.length + 1;
export const MASTOID_COLUMN = SITES.length;

export type EegReference = 'average' | 'mastoids';
export type EegArtefact = 'electrodes' | 'blink' | 'muscle';

const MAX_MICROVOLTS = 400;
const MAX_INTERPOLATED_SITES = 2;
/** Peak-to-peak threshold for the mean of Fp1 and Fp2 against the average reference. */
const BLINK_MICROVOLTS = 45;
/** A moving average of this length suppresses alpha and preserves blinks. */
const BLINK_WINDOW_LENGTH = 16;
/** Threshold for the RMS above about 30 Hz, over all sites. */
const MUSCLE_MICROVOLTS = 4;
const FP1 = SITES.indexOf('Fp1');
const FP2 = SITES.indexOf('Fp2');

/** One second of the 19 sites. */
export interface EegSegment {
  rows: Float32Array;
  artefact: EegArtefact | undefined;
  /** Flat or out-of-range sites. Up to `MAX_INTERPOLATED_SITES` are replaced by the mean of their neighbours. */
  badSites: number[];
}

function findBadSites(rows: Float32Array): number[] {
  const badSites: number[] = [];
  for (let site = 0; site < SITES.length; site++) {
    let offset = site;
    while (offset < rows.length && Math.abs(rows[offset]!) < MAX_MICROVOLTS) offset += EEG_ROW_WIDTH;
    if (offset < rows.length) badSites.push(site);
  }
  return badSites;
}

function interpolateBadSites(rows: Float32Array, badSites: readonly number[]): void {
  for (const site of badSites) {
    const sources = NEIGHBOURS[site]!.filter((neighbour) => !badSites.includes(neighbour));
    for (let offset = 0; offset < rows.length; offset += EEG_ROW_WIDTH) {
      rows[offset + site] = sources.reduce((sum, source) => sum + rows[offset + source]!, 0) / sources.length;
    }
  }
}

function subtractAverage(rows: Float32Array): void {
  for (let offset = 0; offset < rows.length; offset += EEG_ROW_WIDTH) {
    let sum = 0;
    for (let site = 0; site < SITES.length; site++) sum += rows[offset + site]!;
    const average = sum / SITES.length;
    for (let column = 0; column < EEG_ROW_WIDTH; column++) rows[offset + column]! -= average;
  }
}

function hasBlink(rows: Float32Array): boolean {
  const lag = BLINK_WINDOW_LENGTH * EEG_ROW_WIDTH;
  let sum = 0;
  let minSum = Infinity;
  let maxSum = -Infinity;
  for (let offset = 0; offset < rows.length; offset += EEG_ROW_WIDTH) {
    sum += rows[offset + FP1]! + rows[offset + FP2]!;
    if (offset < lag) continue;
    sum -= rows[offset - lag + FP1]! + rows[offset - lag + FP2]!;
    minSum = Math.min(minSum, sum);
    maxSum = Math.max(maxSum, sum);
  }
  return (maxSum - minSum) / (2 * BLINK_WINDOW_LENGTH) > BLINK_MICROVOLTS;
}

/** The fourth difference has a gain of about 7 at 38 Hz and almost 0 in the alpha band. Evaluates every third row. */
function hasMuscle(rows: Float32Array): boolean {
  const step = EEG_ROW_WIDTH;
  let squareSum = 0;
  let count = 0;
  for (let row = 2 * step; row < rows.length - 2 * step; row += 3 * step) {
    for (let offset = row; offset < row + SITES.length; offset++, count++) {
      const fourthDifference =
        rows[offset - 2 * step]! +
        rows[offset + 2 * step]! -
        4 * (rows[offset - step]! + rows[offset + step]!) +
        6 * rows[offset]!;
      squareSum += fourthDifference * fourthDifference;
    }
  }
  return Math.sqrt(squareSum / count) / 7 > MUSCLE_MICROVOLTS;
}

/** Interpolates bad sites, re-references in place and detects artefacts. Flat samples must be NaN in `rows`. */
export function cleanSegment(rows: Float32Array, reference: EegReference): EegSegment {
  const badSites = findBadSites(rows);
  if (badSites.length > MAX_INTERPOLATED_SITES) return { rows, artefact: 'electrodes', badSites };
  interpolateBadSites(rows, badSites);
  subtractAverage(rows);
  let artefact: EegArtefact | undefined = hasBlink(rows) ? 'blink' : hasMuscle(rows) ? 'muscle' : undefined;
  if (reference === 'mastoids') {
    for (let offset = 0; offset < rows.length; offset += EEG_ROW_WIDTH) {
      const mastoids = rows[offset + MASTOID_COLUMN]!;
      if (!(Math.abs(mastoids) < MAX_MICROVOLTS)) artefact = 'electrodes';
      for (let site = 0; site < SITES.length; site++) rows[offset + site]! -= mastoids;
    }
  }
  return { rows, artefact, badSites };
}
