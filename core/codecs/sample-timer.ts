import { computeMinMax, computeMedian } from '#core/base/statistics.ts';
import { ArrivalClock } from '#core/time/arrival-clock.ts';
import type { ClockOffset } from '#core/time/clock-fit.ts';
import { CorruptStreamError } from './framing.ts';
import { LatenessSeries } from './lateness.ts';

/** Settled lateness of at least this much is loss on any link. Below it, the evidence must rule out jitter. */
const MAX_JITTER_S = 1;
const MIN_LOSS_EVIDENCE = 14;
/** After a counter jump the gap is certain, and only its length is unknown. */
const MIN_LOSS_EVIDENCE_AFTER_JUMP = 4;
const JITTER_DELIVERY_COUNT = 64;
const REFERENCE_DELIVERY_COUNT = 256;
/** A loss within the jitter is measured over at least this long, since fewer reads give a wrong length. */
const MIN_RUN_DURATION_S = 12;
/** A fraction of `lateAfterS`, equal to half a counter cycle. */
const MIN_STEP_FRACTION = 2 / 3;
/** Held reads whose cause is still undecided are delivered once both limits are reached. */
const HOLD_TIMEOUT_S = 1.5;
const HOLD_TIMEOUT_DELIVERY_COUNT = 16;
/** Lateness that grows by this much while samples are held has a new cause. */
const NEW_CAUSE_S = 0.1;
/** The baseline delay is the minimum of one to two periods, so that it follows drift. A period needs both limits. */
const BASELINE_PERIOD_S = 2;
const BASELINE_PERIOD_READ_COUNT = 8;
/** The maximum by which the counter may be ahead of the elapsed time. */
const MAX_COUNTER_LEAD_S = 2;

export interface SampleTimerOptions {
  rateHz: number;
  /** The counter's modulus: `Infinity` if it never wraps, and 1 if there is no counter. */
  counterRange: number;
  /** The minimum duration of a loss that is inferred from arrival times. */
  minUncountedLossS?: number;
}

interface Read {
  numbers: Float64Array;
  deliver: (timesS: Float64Array) => void;
  arrivalS: number;
  latenessS: number;
}

/**
 * Assigns timestamps to a stream that has none. Samples are spaced evenly by count, and a counter jump leaves a gap. A
 * loss of whole counter cycles appears as persistent lateness. Samples later than the link's jitter are held until the
 * lateness recovers or a gap is inserted. A loss within the jitter takes many reads to detect, so those samples are not
 * held, and the gap is inserted at the time of detection.
 */
export class SampleTimer {
  private readonly arrivalClock = new ArrivalClock();
  private readonly cycleS: number;
  private readonly lateAfterS: number;
  private startS = NaN;
  private sampleNumber = -1;
  private counter = NaN;
  private baseline = { previousS: Infinity, currentS: Infinity, startS: -Infinity, readCount: 0 };
  private heldReads: Read[] = [];
  private heldLateness: LatenessSeries;
  private hasRestartedHeldLateness = false;
  /** The lateness of all reads, held or delivered, since the last read that was on time. */
  private runLateness: LatenessSeries;
  private runStartS = 0;
  /** The median lateness before that run. */
  private referenceLatenessS = 0;
  /** Absolute delays rather than lateness, because the baseline changes. */
  private deliveredDelays = new LatenessSeries(Infinity, REFERENCE_DELIVERY_COUNT);
  /** The number of the first sample after the latest jump of the counter. */
  private jumpSampleNumber = -1;
  private isJumpHeld = false;

  constructor(
    private readonly counting: SampleTimerOptions,
    private readonly onOffset: (offset: ClockOffset) => void,
  ) {
    this.cycleS = counting.counterRange / counting.rateHz;
    this.lateAfterS = Math.max(0.75 * this.cycleS, counting.minUncountedLossS ?? 0);
    this.heldLateness = this.createSeries();
    this.runLateness = this.createSeries();
  }

  /** `counters` is one counter per sample, or the sample count. `deliver` is called once the timestamps are known. */
  push(counters: ArrayLike<number> | number, arrivalS: number, deliver: Read['deliver']): void {
    const numbers = this.assignSampleNumbers(counters, arrivalS);
    if (numbers.length === 0) return;
    if (Number.isNaN(this.startS)) this.startS = arrivalS - this.sampleNumber / this.counting.rateHz;
    const latenessS = this.computeLatenessS(this.sampleNumber, arrivalS);
    this.heldReads.push({ numbers, deliver, arrivalS, latenessS });
    if (latenessS < this.lateAfterS) {
      if (this.runLateness.valuesS.length > 0) this.runLateness = this.createSeries();
      return this.flush();
    }

    if (this.runLateness.valuesS.length === 0) {
      this.runStartS = arrivalS;
      this.referenceLatenessS = this.computeMedianLatenessS(REFERENCE_DELIVERY_COUNT);
    }
    this.runLateness.addRead(latenessS, arrivalS);
    if (this.isJumpHeld || latenessS >= this.estimateJitterS()) {
      this.addHeldLateness(latenessS, arrivalS);
      const minEvidence = this.isJumpHeld ? MIN_LOSS_EVIDENCE_AFTER_JUMP : MIN_LOSS_EVIDENCE;
      if (isLoss(this.heldLateness, arrivalS, minEvidence)) this.insertGap(this.heldLateness.minLatenessS);
      else if (!this.hasHoldTimedOut(arrivalS)) return;
    } else if (
      arrivalS - this.runStartS >= MIN_RUN_DURATION_S &&
      isLoss(this.runLateness, arrivalS, MIN_LOSS_EVIDENCE)
    ) {
      this.resolveLateRun(arrivalS);
    }
    this.flush();
  }

  /** Delivers all held reads. Call it when the connection ends. */
  flush(): void {
    for (const { numbers, deliver, arrivalS } of this.heldReads.splice(0)) {
      const timesS = numbers.map((number) => this.startS + number / this.counting.rateHz);
      const offset = this.arrivalClock.addObservation(timesS.at(-1)!, arrivalS);
      if (offset) this.onOffset(offset);
      this.updateBaseline(arrivalS - timesS.at(-1)!, arrivalS);
      deliver(timesS);
    }
    if (this.heldLateness.valuesS.length > 0) this.heldLateness = this.createSeries();
    this.hasRestartedHeldLateness = false;
    this.isJumpHeld = false;
  }

  private createSeries(): LatenessSeries {
    return new LatenessSeries(this.lateAfterS / 3);
  }

  private assignSampleNumbers(counters: ArrayLike<number> | number, arrivalS: number): Float64Array {
    const { counterRange } = this.counting;
    const numbers = new Float64Array(typeof counters === 'number' ? counters : counters.length);
    for (let sample = 0; sample < numbers.length; sample++) {
      const counter = typeof counters === 'number' ? this.counter + 1 : counters[sample]!;
      let lostCount = counter - this.counter - 1 || 0;
      if (counterRange < Infinity) lostCount = ((lostCount % counterRange) + counterRange) % counterRange;
      this.sampleNumber += 1 + lostCount;
      numbers[sample] = this.sampleNumber;
      this.counter = counter;
      if (lostCount === 0) continue;
      this.jumpSampleNumber = this.sampleNumber;
      this.isJumpHeld = true;
      if (lostCount < 0 || this.computeLatenessS(this.sampleNumber, arrivalS) < -MAX_COUNTER_LEAD_S)
        throw new CorruptStreamError(
          `a counter that restarted or is corrupt (value ${counter}, ${lostCount} samples skipped)`,
        );
    }
    return numbers;
  }

  private computeLatenessS(number: number, arrivalS: number): number {
    return arrivalS - this.startS - number / this.counting.rateHz - this.baselineDelayS;
  }

  private get baselineDelayS(): number {
    return Math.min(this.baseline.previousS, this.baseline.currentS);
  }

  private computeMedianLatenessS(deliveryCount: number): number {
    const delaysS = this.deliveredDelays.valuesS.slice(-deliveryCount);
    return delaysS.length === 0 ? 0 : computeMedian(delaysS) - this.baselineDelayS;
  }

  /** Based on the median, so that a single stall does not count as jitter. */
  private estimateJitterS(): number {
    return Math.min(MAX_JITTER_S, 2 * this.computeMedianLatenessS(JITTER_DELIVERY_COUNT));
  }

  private updateBaseline(delayS: number, arrivalS: number): void {
    const { baseline } = this;
    baseline.currentS = Math.min(baseline.currentS, delayS);
    this.deliveredDelays.addRead(delayS, arrivalS);
    if (delayS - this.baselineDelayS >= this.lateAfterS) return;
    baseline.readCount++;
    if (baseline.readCount >= BASELINE_PERIOD_READ_COUNT && arrivalS - baseline.startS > BASELINE_PERIOD_S)
      this.baseline = { previousS: baseline.currentS, currentS: Infinity, startS: arrivalS, readCount: 0 };
  }

  private addHeldLateness(latenessS: number, arrivalS: number): void {
    const hasNewCause = latenessS > this.heldLateness.minLatenessS + Math.max(NEW_CAUSE_S, this.lateAfterS);
    // Restart only once, or a device that splits its bursts would be held indefinitely.
    if (hasNewCause && !this.hasRestartedHeldLateness) {
      this.heldLateness = this.createSeries();
      this.hasRestartedHeldLateness = true;
    }
    this.heldLateness.addRead(latenessS, arrivalS);
  }

  private hasHoldTimedOut(nowS: number): boolean {
    return (
      this.heldLateness.isSettled(nowS) &&
      this.heldLateness.valuesS.length >= HOLD_TIMEOUT_DELIVERY_COUNT &&
      nowS - this.heldReads[0]!.arrivalS >= HOLD_TIMEOUT_S
    );
  }

  /** A loss raises both median and minimum. If only the minimum rose, the baseline was an outlier or stale. */
  private resolveLateRun(nowS: number): void {
    const { minLatenessS } = this.runLateness;
    const recentS = this.runLateness.getRecentValuesS();
    const [minimumRiseS] = computeMinMax(recentS);
    const medianRiseS = computeMedian(recentS) - this.referenceLatenessS;
    if (medianRiseS > MIN_STEP_FRACTION * this.lateAfterS) {
      // The minimum can only overestimate the loss, whereas the median errs in both directions.
      this.insertGap(Math.min(minimumRiseS, (minimumRiseS + medianRiseS) / 2));
      this.deliveredDelays = new LatenessSeries(Infinity, REFERENCE_DELIVERY_COUNT);
      return;
    }
    this.baseline = { previousS: this.baselineDelayS + minLatenessS, currentS: Infinity, startS: nowS, readCount: 0 };
    this.runLateness = this.createSeries();
  }

  /** Inserts the gap at the counter jump, or otherwise at the first held read with this lateness. */
  private insertGap(latenessS: number): void {
    const lostCount = Math.round(latenessS / this.cycleS) * this.counting.counterRange;
    const lastEarlierIndex = this.heldReads.findLastIndex((read) => read.latenessS < latenessS - this.lateAfterS);
    const firstRead = this.heldReads[lastEarlierIndex + 1] ?? this.heldReads.at(-1)!;
    const firstNumber = Math.max(this.jumpSampleNumber, firstRead.numbers[0]!);
    for (const read of this.heldReads)
      read.numbers = read.numbers.map((number) => (number >= firstNumber ? number + lostCount : number));
    this.sampleNumber += lostCount;
    this.runLateness = this.createSeries();
  }
}

function isLoss(series: LatenessSeries, nowS: number, minEvidence: number): boolean {
  if (!series.isSettled(nowS)) return false;
  return series.minLatenessS >= MAX_JITTER_S || series.getLossEvidence() >= minEvidence;
}
