import { UserError } from '#core/base/errors.ts';
import type { TimeInterval } from '#core/base/time-interval.ts';
import { GapFinder } from '#core/signal/dsp/gaps.ts';
import { getStreamTitle, type Chunk, type NumericValues, type StreamInfo } from '#core/signal/stream.ts';
import { findPartitionPoint } from '#core/base/statistics.ts';

const ANCHOR_INTERVAL_S = 1;
/** A larger gap indicates a clock error, and filling it could exhaust the disk. */
const MAX_FILLED_VALUE_COUNT = 1e9;
const ROWS_PER_FILL = 1024;

/** An event or span. For an instantaneous event, `endS` equals `startS`. */
export interface Marker extends TimeInterval {
  text: string;
  /** Whether the signal is unreliable in this interval. */
  isBad?: boolean;
}

/** A marker positioned by 0-based, possibly fractional, row indexes in the output file. */
export interface RowMarker extends Omit<Marker, keyof TimeInterval> {
  startRow: number;
  endRow: number;
}

/**
 * Arranges a stream in rows for formats without timestamps: sample values are unchanged, and each lost sample gets a
 * row. Device clocks drift, so times are mapped to rows through the timestamps, not the nominal rate.
 */
export class SampleGrid {
  rowCount = 0;
  readonly gaps: RowMarker[] = [];
  private readonly gapFinder: GapFinder;
  /** Ascending times and their row indexes. */
  private readonly anchorsS: number[] = [];
  private readonly anchorRows: number[] = [];
  private lastTimeS = NaN;
  private readonly lastRow: Float64Array;

  /** `fill` selects NaN or the previous value for lost samples. `write` must consume the values synchronously. */
  constructor(
    readonly stream: StreamInfo,
    private readonly fill: 'missing' | 'repeat',
    private readonly write: (values: NumericValues) => void,
  ) {
    this.gapFinder = new GapFinder(stream);
    this.lastRow = new Float64Array(stream.channels.length);
  }

  get startS(): number {
    return this.anchorsS[0] ?? 0;
  }

  get endS(): number {
    return this.lastTimeS;
  }

  push(chunk: Chunk<NumericValues>): void {
    let startIndex = 0;
    for (const { endS, lostSamples } of this.gapFinder.find(chunk)) {
      const endIndex = chunk.timesS.indexOf(endS, startIndex);
      this.writeRows(chunk, startIndex, endIndex);
      this.addAnchor(this.lastTimeS, this.rowCount - 1);
      this.fillGap(lostSamples);
      this.addAnchor(endS, this.rowCount);
      startIndex = endIndex;
    }
    this.writeRows(chunk, startIndex, chunk.timesS.length);
  }

  /** Call after the last chunk. Outside the stream's time range, it extrapolates at the nominal rate. */
  toRowIndex(timeS: number): number {
    const { anchorsS, anchorRows } = this;
    this.addAnchor(this.lastTimeS, this.rowCount - 1);
    const next = findPartitionPoint(anchorsS.length, (index) => anchorsS[index]! <= timeS);
    const before = Math.max(0, next - 1);
    const rateHz =
      next > 0 && next < anchorsS.length
        ? (anchorRows[next]! - anchorRows[before]!) / (anchorsS[next]! - anchorsS[before]!)
        : this.stream.rateHz;
    return anchorRows[before]! + (timeS - anchorsS[before]!) * rateHz;
  }

  /** Returns the markers that overlap the stream, clipped to its length, and its gaps, sorted by start row. */
  toRowMarkers<M extends Marker>(markers: readonly M[]): (RowMarker & Partial<M>)[] {
    const placed = markers.flatMap((marker) => {
      const startRow = this.toRowIndex(marker.startS);
      const endRow = this.toRowIndex(marker.endS);
      if (endRow < 0 || startRow >= this.rowCount || (endRow === 0 && startRow < 0)) return [];
      return { ...marker, startRow: Math.max(0, startRow), endRow: Math.min(this.rowCount, endRow) };
    });
    return [...placed, ...(this.gaps as typeof placed)].sort((left, right) => left.startRow - right.startRow);
  }

  private addAnchor(timeS: number, row: number): void {
    if (!(timeS > (this.anchorsS.at(-1) ?? -Infinity))) return;
    this.anchorsS.push(timeS);
    this.anchorRows.push(row);
  }

  private writeRows({ timesS, values }: Chunk<NumericValues>, startIndex: number, endIndex: number): void {
    if (endIndex <= startIndex) return;
    const channelCount = this.stream.channels.length;
    if (!(timesS[startIndex]! - (this.anchorsS.at(-1) ?? NaN) < ANCHOR_INTERVAL_S))
      this.addAnchor(timesS[startIndex]!, this.rowCount);
    this.write(
      endIndex - startIndex === timesS.length
        ? values
        : values.subarray(startIndex * channelCount, endIndex * channelCount),
    );
    for (let channel = 0; channel < channelCount; channel++)
      this.lastRow[channel] = values[(endIndex - 1) * channelCount + channel]!;
    this.rowCount += endIndex - startIndex;
    this.lastTimeS = timesS[endIndex - 1]!;
  }

  private fillGap(lostSamples: number): void {
    const channelCount = this.stream.channels.length;
    if (lostSamples * channelCount > MAX_FILLED_VALUE_COUNT)
      throw new UserError(
        `${getStreamTitle(this.stream)} has a gap of ${lostSamples} samples, too long to fill. Export as csv, parquet or xdf, which keep timestamps.`,
      );
    const block = new Float64Array(Math.min(lostSamples, ROWS_PER_FILL) * channelCount).fill(NaN);
    if (this.fill === 'repeat')
      for (let offset = 0; offset < block.length; offset += channelCount) block.set(this.lastRow, offset);
    for (let remainingCount = lostSamples; remainingCount > 0; remainingCount -= ROWS_PER_FILL)
      this.write(block.subarray(0, remainingCount * channelCount));
    this.gaps.push({ text: 'gap', isBad: true, startRow: this.rowCount, endRow: this.rowCount + lostSamples });
    this.rowCount += lostSamples;
  }
}

/** MNE excludes spans whose annotation begins with BAD. */
export function formatAnnotationText({ text, isBad }: Pick<Marker, 'text' | 'isBad'>): string {
  return isBad ? `BAD_${text}` : text;
}
