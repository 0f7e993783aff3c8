import {
  getCalibrationSpans,
  createEmptyBaseline,
  accumulateBaseline,
  isBaselineUsable,
} from '#core/features/calibration.ts';
import type { Calibration, FeatureSet, Unavailable } from '#core/features/feature-set.ts';
import { createLabelledWindows } from '#core/features/windows.ts';
import type { KernelModule } from '#core/base/kernels.ts';
import { isCondition, type Span } from '#core/protocol/labels.ts';
import { computeSum } from '#core/base/statistics.ts';

export type CalibrationState =
  | { stage: 'ready'; cleanS: number; calibrate: Calibration }
  | { stage: 'running'; cleanS: number }
  /** `waiting`: no baseline has started. `failed`: the baseline had too little clean signal. */
  | { stage: 'waiting' | 'failed' };

/**
 * Calibrates incrementally on the same windows as training, then fixes the result. A refit or a repeated baseline
 * restarts it.
 */
export class LiveCalibration {
  private spans: readonly Span[] = [];
  private candidates: readonly Span[] = [];
  private baseline = createEmptyBaseline();
  /** The final state, valid while the set of started spans (`spanKey`) is unchanged. */
  private completed: { spanKey: string; state: CalibrationState } | undefined;

  /**
   * `getRow` is called again whenever the spans change, so it must cache clean rows that have left the signal buffers.
   */
  constructor(
    private readonly set: FeatureSet,
    private readonly getRow: (endS: number) => Float32Array | Unavailable,
    private readonly module: KernelModule,
  ) {}

  /** The last span may be open, ending at infinity. */
  setSpans(spans: readonly Span[], refitS: number | undefined): void {
    this.spans = spans;
    this.candidates = getCalibrationSpans(spans, refitS, Infinity);
    this.baseline = createEmptyBaseline();
  }

  getState(timeS: number): CalibrationState {
    const { set } = this;
    // Signals lag behind the session, so a span can start after `timeS`.
    const startedSpans = this.candidates.filter(({ startS }) => startS < timeS);
    const spanKey = startedSpans.map(({ startS }) => startS).join();
    if (spanKey === this.completed?.spanKey) return this.completed.state;
    if (startedSpans.length === 0) return { stage: 'waiting' };
    const elapsedSpans = startedSpans.map((span) => ({ ...span, endS: Math.min(span.endS, timeS) }));
    const baseline = accumulateBaseline(
      set,
      createLabelledWindows(set, elapsedSpans, this.baseline.untilS),
      this.getRow,
      this.baseline,
    );
    const elapsedS = computeSum(elapsedSpans.map(({ startS, endS }) => endS - startS));
    const isInProgress = startedSpans.at(-1)!.endS > timeS || this.isPausedSince(startedSpans.at(-1)!.endS);
    if (isInProgress && !(baseline.isEnough && elapsedS > set.calibrationS - 1e-6)) {
      // After a clean window, the incomplete window is counted as clean, so that progress advances every second.
      const pendingS =
        baseline.cleanUntilS < baseline.untilS
          ? 0
          : elapsedSpans.at(-1)!.endS - Math.max(baseline.untilS, elapsedSpans.at(-1)!.startS);
      return { stage: 'running', cleanS: Math.min(baseline.cleanS + pendingS, set.calibrationS) };
    }
    const state: CalibrationState = isBaselineUsable(set, baseline)
      ? { stage: 'ready', cleanS: baseline.cleanS, calibrate: set.calibrate(baseline.rows, this.module) }
      : { stage: 'failed' };
    this.completed = { spanKey, state };
    return state;
  }

  /** Whether the session is paused, and no condition phase has started since `timeS`. */
  private isPausedSince(timeS: number): boolean {
    const { spans } = this;
    return (
      spans.at(-1)?.label === 'paused' && !spans.some(({ startS, label }) => startS >= timeS && isCondition(label))
    );
  }
}
