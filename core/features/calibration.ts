import type { Label, Span } from '#core/protocol/labels.ts';
import { isUnavailable, type FeatureSet, type Preprocessor, type Unavailable } from './feature-set.ts';
import type { LabelledWindow } from './windows.ts';

/** A sensor was reattached, which invalidates its earlier baseline. */
export interface Refit {
  timeS: number;
  device: string;
}

/** Sessions rarely have a second baseline, so after a refit any of these labels can calibrate. */
const LABELS_AFTER_REFIT: readonly Label[] = ['baseline', 'rest', 'recovery'];
/** Calibration continues beyond `calibrationS` until this fraction of that duration is clean. */
const MIN_CLEAN_FRACTION = 0.5;
/** The minimum clean duration that is accepted if the baseline ends first. */
export const getMinCleanS = ({ windowS }: FeatureSet): number => Math.max(windowS, 10);

/** Returns the times at which a preprocessor's sensors were refitted, in order. */
export function getRefitTimesS({ sensors }: Preprocessor, refits: readonly Refit[]): number[] {
  return refits.filter(({ device }) => sensors.some((sensor) => sensor.device === device)).map(({ timeS }) => timeS);
}

/** Returns the spans that can calibrate, clipped to [`refitS`, `untilS`]. */
export function getCalibrationSpans(spans: readonly Span[], refitS: number | undefined, untilS: number): Span[] {
  return spans
    .filter(({ label }) => (refitS === undefined ? label === 'baseline' : LABELS_AFTER_REFIT.includes(label)))
    .map((span): Span => ({
      ...span,
      label: 'baseline',
      startS: Math.max(span.startS, refitS ?? -Infinity),
      endS: Math.min(span.endS, untilS),
    }))
    .filter(({ startS, endS }) => startS < endS);
}

export interface Baseline {
  rows: Float32Array[];
  /** The duration that `rows` cover. */
  cleanS: number;
  isEnough: boolean;
  /** The end times of the last processed window and of the last clean window. */
  untilS: number;
  cleanUntilS: number;
}

export const createEmptyBaseline = (): Baseline => ({
  rows: [],
  cleanS: 0,
  isEnough: false,
  untilS: -Infinity,
  cleanUntilS: -Infinity,
});

/** Adds the clean calibration windows to `baseline`, then later clean windows until `isEnough` is true. */
export function accumulateBaseline(
  set: FeatureSet,
  windows: readonly LabelledWindow[],
  getRow: (endS: number) => Float32Array | Unavailable | undefined,
  baseline = createEmptyBaseline(),
): Baseline {
  for (const { startS, endS, use } of windows) {
    if (use !== 'calibration' && baseline.isEnough) break;
    baseline.untilS = endS;
    const row = getRow(endS);
    if (!row || isUnavailable(row)) continue;
    baseline.rows.push(row);
    baseline.cleanS += endS - Math.max(startS, baseline.cleanUntilS);
    baseline.isEnough = baseline.cleanS > MIN_CLEAN_FRACTION * set.calibrationS - 1e-6;
    baseline.cleanUntilS = endS;
  }
  return baseline;
}

export const isBaselineUsable = (set: FeatureSet, { cleanS }: Baseline): boolean => cleanS > getMinCleanS(set) - 1e-6;
