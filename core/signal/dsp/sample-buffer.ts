import { findPartitionPoint } from '#core/base/statistics.ts';
import { GapFinder } from './gaps.ts';
import type { Chunk, StreamInfo } from '#core/signal/stream.ts';

/** The maximum number of rows in one call to `append`. */
export const MAX_APPEND_ROWS = 256;

/** The recent rows of one regular stream, stored contiguously so that a window is a subarray. */
export class SampleBuffer {
  private readonly timesS: Float64Array;
  private readonly gapFinder: GapFinder;
  private gapEndsS: number[] = [];
  private rowCount = 0;

  static getRowCapacity(stream: StreamInfo, retentionS: number): number {
    return 2 * (Math.ceil(retentionS * stream.rateHz) + MAX_APPEND_ROWS);
  }

  /** `values` must have room for `getRowCapacity()` rows of `stride` values. */
  constructor(
    private readonly stream: StreamInfo,
    readonly values: Float32Array,
    private readonly stride: number,
  ) {
    this.timesS = new Float64Array(values.length / stride);
    this.gapFinder = new GapFinder(stream);
  }

  /** The end of the newest sample's period. */
  get endS(): number {
    return this.rowCount === 0 ? -Infinity : this.timesS[this.rowCount - 1]! + 1 / this.stream.rateHz;
  }

  /** Records the chunk's gaps, and returns the time of the first sample after each. Call it before `append`. */
  recordGaps(chunk: Chunk): number[] {
    const gapEndsS = this.gapFinder.find(chunk).map(({ endS }) => endS);
    for (const timeS of gapEndsS) this.gapEndsS.push(timeS);
    return gapEndsS;
  }

  /** Reserves one row for each of `timesS`, and returns the offset in `values` at which the caller must write them. */
  append(timesS: Float64Array): number {
    if (this.rowCount + timesS.length > this.timesS.length) {
      const firstRetained = this.rowCount - this.timesS.length / 2;
      this.timesS.copyWithin(0, firstRetained, this.rowCount);
      this.values.copyWithin(0, firstRetained * this.stride, this.rowCount * this.stride);
      this.rowCount -= firstRetained;
      this.gapEndsS = this.gapEndsS.filter((timeS) => timeS > this.timesS[0]!);
    }
    this.timesS.set(timesS, this.rowCount);
    this.rowCount += timesS.length;
    return (this.rowCount - timesS.length) * this.stride;
  }

  /** Returns the first row of the `rowCount` rows that end at `endS`, or undefined if any is missing. */
  findWindow(endS: number, rowCount: number): number | undefined {
    const periodS = 1 / this.stream.rateHz;
    const end = findPartitionPoint(this.rowCount, (row) => this.timesS[row]! < endS - periodS / 2);
    if (end < rowCount) return undefined;
    const firstS = this.timesS[end - rowCount]!;
    const lastS = this.timesS[end - 1]!;
    const isStale = endS - lastS > 1.51 * periodS + this.stream.jitterS;
    return isStale || this.gapEndsS.some((timeS) => timeS > firstS && timeS <= lastS) ? undefined : end - rowCount;
  }
}
