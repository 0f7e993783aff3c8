import { getMicrovoltsPerUnit } from '#core/signal/roles.ts';
import { MinMaxColumns } from './columns.ts';
import type { Lane } from './lanes.ts';

/** Off-screen columns, for samples with timestamps slightly ahead of the renderer's clock. */
const EXTRA_COLUMN_COUNT = 64;

export interface PlotGeometry {
  /** In device pixels. */
  columnCount: number;
  columnsPerS: number;
  pixelRatio: number;
  /** The microvolts between one EEG trace and the next. */
  eegSpacingMicrovolts: number;
  /** As `#rrggbb`. The traces of a lane cycle through them. */
  colours: string[];
}

/** Keeps a lane's image in a ring buffer of pixel columns, and repaints only the changed columns. */
export class LanePainter {
  readonly columns: MinMaxColumns;
  /** The values at the bottom and top of a lane that is not stacked. */
  range: [number, number] = [NaN, NaN];
  private readonly image: ImageData;
  private readonly pixels: Uint32Array;
  private readonly ring: OffscreenCanvasRenderingContext2D;
  private readonly packedColours: number[];
  private readonly microvolts: number[];
  private lastPainted = -Infinity;

  constructor(
    readonly lane: Lane,
    private readonly geometry: PlotGeometry,
  ) {
    const { columnCount, columnsPerS, pixelRatio, colours } = geometry;
    this.image = new ImageData(columnCount + EXTRA_COLUMN_COUNT, Math.max(1, Math.round(lane.height * pixelRatio)));
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.ring = new OffscreenCanvas(this.image.width, this.image.height).getContext('2d')!;
    this.columns = new MinMaxColumns(lane, this.image.width, columnsPerS);
    // ImageData is RGBA in byte order, which is ABGR as a little-endian 32-bit integer.
    this.packedColours = colours.map((colour) =>
      parseInt(colour.slice(5, 7) + colour.slice(3, 5) + colour.slice(1, 3), 16),
    );
    this.microvolts = lane.channels.map((channel) => getMicrovoltsPerUnit(lane.stream.channels[channel]!.unit));
  }

  /** Refits `range` only when the data leave it or span less than 40% of it, so that the scale is stable. */
  rescale(lastColumn: number): void {
    const [low, high] = this.columns.computeMinMax(lastColumn - this.geometry.columnCount, lastColumn);
    if (!(low <= high)) return;
    const spread = Math.max(high - low, 0.004 * Math.abs(high), 1e-3);
    const [bottom, top] = this.range;
    if (low >= bottom && high <= top && spread > 0.4 * (top - bottom)) return;
    this.range = [(low + high) / 2 - 0.62 * spread, (low + high) / 2 + 0.62 * spread];
    this.lastPainted = -Infinity;
  }

  /** Draws the lane with `lastColumn` at its right edge. */
  draw(target: CanvasRenderingContext2D, left: number, lastColumn: number): void {
    const { columnCount, pixelRatio } = this.geometry;
    const { width: slotCount, height } = this.image;
    const firstVisible = lastColumn - columnCount + 1;
    const firstStale = Math.max(firstVisible, Math.min(this.columns.firstChanged, this.lastPainted + 1));
    for (let column = firstStale; column <= lastColumn; column++) this.paintColumn(column);
    this.forEachRun(firstStale, lastColumn, slotCount, (slot, count) =>
      this.ring.putImageData(this.image, 0, 0, slot, 0, count, height),
    );
    this.lastPainted = lastColumn;
    this.columns.firstChanged = Infinity;

    const top = Math.round(this.lane.top * pixelRatio);
    this.forEachRun(firstVisible, lastColumn, slotCount, (slot, count, columnOffset) => {
      target.drawImage(this.ring.canvas, slot, 0, count, height, left + columnOffset, top, count, height);
    });
  }

  /** Calls `callback` for each contiguous run of slots: once, or twice if the range wraps around the ring buffer. */
  private forEachRun(
    first: number,
    last: number,
    slotCount: number,
    callback: (slot: number, count: number, columnOffset: number) => void,
  ): void {
    for (let column = first; column <= last;) {
      const count = Math.min(last - column + 1, slotCount - (column % slotCount));
      callback(column % slotCount, count, column - first);
      column += count;
    }
  }

  private paintColumn(column: number): void {
    const { pixels, lane, geometry, packedColours: inks } = this;
    const { width, height } = this.image;
    const slot = column % width;
    for (let y = 0; y < height; y++) pixels[y * width + slot] = 0;
    const start = this.columns.getColumnOffset(column);
    if (start === undefined) return;

    const traceCount = lane.channels.length;
    const spacing = height / (traceCount + 1);
    const [bottom, top] = this.range;
    // Dense traces are drawn thinner, or they would merge into one block.
    const halfThickness = Math.min(0.6 * geometry.pixelRatio, lane.isStacked ? spacing / 7 : Infinity);
    for (let trace = 0; trace < traceCount; trace++) {
      const gain = lane.isStacked
        ? (spacing * this.microvolts[trace]!) / geometry.eegSpacingMicrovolts
        : height / (top - bottom);
      const zero = lane.isStacked ? spacing * (trace + 1) : top * gain;
      const from = Math.max(0, zero - gain * this.columns.highs[start + trace]! - halfThickness);
      const to = Math.min(height, zero - gain * this.columns.lows[start + trace]! + halfThickness);
      const packedColour = inks[lane.isStacked ? (traceCount > 32 ? (trace >> 3) & 1 : 0) : trace % inks.length]!;
      for (let y = Math.floor(from); y < to; y++) {
        const alpha = Math.round(255 * (Math.min(to, y + 1) - Math.max(from, y)));
        if (alpha > pixels[y * width + slot]! >>> 24) pixels[y * width + slot] = (alpha << 24) | packedColour;
      }
    }
  }
}
