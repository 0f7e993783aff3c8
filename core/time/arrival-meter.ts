import { computeMedian } from '#core/base/statistics.ts';

/** Leaves time for the alarm to reach the screen within 2 s. */
const SILENCE_TIMEOUT_S = 1.75;
/** Applies before the first samples, and to a slow stream until its burst period is measured. */
const INITIAL_SILENCE_TIMEOUT_S = 4;
const MAX_BURST_SAMPLE_COUNT = 16;
const MAX_BURST_COUNT = 40;
const MIN_BURST_INTERVAL_S = 0.25;
const MIN_BURST_COUNT = 4;
const MIN_RATE_SPAN_S = 3;

/** Measures the sample rate and burst period of a stream from its arrival times. */
export class ArrivalMeter {
  lastArrivalS = -Infinity;
  /** After a longer pause, the stream counts as silent. */
  silenceTimeoutS: number;
  /** The start time of each recent burst, and the number of samples received before it. */
  private readonly bursts: { atS: number; samplesBefore: number }[] = [];
  private sampleCount = 0;

  constructor(private readonly rateHz: number) {
    this.silenceTimeoutS = Math.max(INITIAL_SILENCE_TIMEOUT_S, rateHz > 0 ? 1.5 / rateHz : 0);
  }

  recordArrival(nowS: number, sampleCount: number): void {
    const { bursts } = this;
    if (nowS - (bursts.at(-1)?.atS ?? -Infinity) >= MIN_BURST_INTERVAL_S) {
      bursts.push({ atS: nowS, samplesBefore: this.sampleCount });
      if (bursts.length > MAX_BURST_COUNT) bursts.shift();
      if (bursts.length >= MIN_BURST_COUNT) {
        const periodS = computeMedian(bursts.slice(1).map(({ atS }, index) => atS - bursts[index]!.atS));
        this.silenceTimeoutS = Math.max(SILENCE_TIMEOUT_S, 1.5 * periodS);
      } else
        this.silenceTimeoutS = Math.min(
          this.silenceTimeoutS,
          Math.max(SILENCE_TIMEOUT_S, MAX_BURST_SAMPLE_COUNT / this.rateHz),
        );
    }
    this.lastArrivalS = nowS;
    this.sampleCount += sampleCount;
  }

  /** Returns NaN until enough bursts have arrived. The median is robust to a backlog or a single gap. */
  measureRateHz(): number {
    const { bursts } = this;
    const spanS = bursts.length < MIN_BURST_COUNT ? 0 : bursts.at(-1)!.atS - bursts[0]!.atS;
    if (spanS < Math.max(MIN_RATE_SPAN_S, 20 / this.rateHz)) return NaN;
    const stride = Math.floor(bursts.length / 3);
    return computeMedian(
      bursts
        .slice(stride)
        .map(
          ({ atS, samplesBefore }, index) =>
            (samplesBefore - bursts[index]!.samplesBefore) / (atS - bursts[index]!.atS),
        ),
    );
  }
}
