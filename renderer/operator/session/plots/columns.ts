import type { PlotChunk } from '#core/api/frames.ts';
import { countMissingSamples } from '#core/signal/stream.ts';
import type { Lane } from './lanes.ts';

/** Removes the amplifier's DC offset from the display only. Stored data is not filtered. */
const DISPLAY_HIGH_PASS_HZ = 0.5;

/** A ring buffer of each channel's minimum and maximum per pixel column, which preserves spikes when downsampling. */
export class MinMaxColumns {
  /** One value per slot and channel. Column `c` is stored in slot `c % slotCount`. */
  readonly lows: Float32Array;
  readonly highs: Float32Array;
  /** The oldest column that has changed since it was painted. */
  firstChanged = Infinity;
  newestS = -Infinity;
  private readonly columnInSlot: Float64Array;
  private readonly previous: Float32Array;
  private readonly current: Float32Array;
  private readonly baselines: Float64Array;

  constructor(
    private readonly lane: Lane,
    private readonly slotCount: number,
    private readonly columnsPerS: number,
  ) {
    const channelCount = lane.channels.length;
    this.lows = new Float32Array(slotCount * channelCount);
    this.highs = new Float32Array(slotCount * channelCount);
    this.previous = new Float32Array(channelCount);
    this.current = new Float32Array(channelCount);
    this.baselines = new Float64Array(channelCount);
    this.columnInSlot = new Float64Array(slotCount).fill(NaN);
  }

  /** Returns the offset of `column` in `lows` and `highs`, or undefined if it has no samples. */
  getColumnOffset(column: number): number | undefined {
    const slot = column % this.slotCount;
    return this.columnInSlot[slot] === column ? slot * this.lane.channels.length : undefined;
  }

  push({ timesS, values }: PlotChunk): void {
    const { stream, channels, isStacked } = this.lane;
    const { previous, current, baselines: drifts } = this;
    const filterCoefficient = isStacked ? (2 * Math.PI * DISPLAY_HIGH_PASS_HZ) / stream.rateHz : 0;
    for (let sample = 0; sample < timesS.length; sample++) {
      const position = timesS[sample]! * this.columnsPerS;
      const previousPosition = this.newestS * this.columnsPerS;
      const isContiguous = countMissingSamples(stream, timesS[sample]! - this.newestS) === 0;
      for (let index = 0; index < channels.length; index++) {
        const value = values[sample * stream.channels.length + channels[index]!]!;
        if (isStacked && (!isContiguous || Number.isNaN(drifts[index]))) drifts[index] = value;
        drifts[index]! += filterCoefficient * (value - drifts[index]!) || 0;
        current[index] = value - drifts[index]!;
      }
      // Interpolates at each column boundary between two samples, and adds that value to both adjacent columns.
      for (let edge = Math.floor(previousPosition) + 1; isContiguous && edge <= position; edge++) {
        const fraction = (edge - previousPosition) / (position - previousPosition);
        this.extendColumn(edge - 1, fraction);
        this.extendColumn(edge, fraction);
      }
      this.extendColumn(Math.floor(position), 1);
      previous.set(current);
      this.newestS = timesS[sample]!;
    }
  }

  /** Returns the minimum and maximum of all channels in the columns from `first` to `last`, inclusive. */
  computeMinMax(first: number, last: number): [number, number] {
    let low = Infinity;
    let high = -Infinity;
    for (let column = first; column <= last; column++) {
      const start = this.getColumnOffset(column);
      for (let index = 0; start !== undefined && index < this.lane.channels.length; index++) {
        low = Math.min(low, this.lows[start + index]!);
        high = Math.max(high, this.highs[start + index]!);
      }
    }
    return [low, high];
  }

  /** Extends the range of `column` to the value interpolated at `fraction` between the previous and current samples. */
  private extendColumn(column: number, fraction: number): void {
    const { lows, highs, previous, current } = this;
    const slot = column % this.slotCount;
    const start = slot * current.length;
    if (this.columnInSlot[slot] !== column) {
      this.columnInSlot[slot] = column;
      lows.fill(Infinity, start, start + current.length);
      highs.fill(-Infinity, start, start + current.length);
    }
    for (let index = 0; index < current.length; index++) {
      const value =
        fraction === 1 ? current[index]! : previous[index]! + fraction * (current[index]! - previous[index]!);
      if (value < lows[start + index]!) lows[start + index] = value;
      if (value > highs[start + index]!) highs[start + index] = value;
    }
    this.firstChanged = Math.min(this.firstChanged, column);
  }
}
