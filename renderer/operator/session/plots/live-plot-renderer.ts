import type { PlotChunk } from '#core/api/frames.ts';
import type { Span } from '#core/protocol/labels.ts';
import { formatDuration } from '#core/time/clock.ts';
import { getThemeColour, getLabelTone } from '#renderer/shared/theme.ts';
import { LanePainter, type PlotGeometry } from './lane-painter.ts';
import type { Lane } from './lanes.ts';

/** Margin for phase names above the lanes and for tick labels below them, in CSS pixels. */
export const MARGIN_PX = 22;
const TICK_STEPS_S = [1, 2, 5, 10, 15, 30];
const MIN_TICK_SPACING_PX = 70;

export interface LivePlotSettings {
  lanes: Lane[];
  windowS: number;
  eegSpacingMicrovolts: number;
}

/** Draws all live signals and phase bands on one time axis. Create a new instance when the settings change. */
export class LivePlotRenderer {
  readonly painters: LanePainter[];
  private readonly context: CanvasRenderingContext2D;
  private readonly geometry: PlotGeometry;
  private readonly colours = new Map<string, string>();

  constructor(
    private readonly canvas: HTMLCanvasElement,
    { lanes, windowS, eegSpacingMicrovolts }: LivePlotSettings,
  ) {
    const pixelRatio = devicePixelRatio;
    canvas.width = Math.max(1, Math.round(canvas.clientWidth * pixelRatio));
    canvas.height = Math.max(1, Math.round(canvas.clientHeight * pixelRatio));
    this.context = canvas.getContext('2d', { alpha: false })!;
    this.context.font = `600 ${12 * pixelRatio}px ${getComputedStyle(canvas).fontFamily}`;
    const colours = ['trace', 'accent', 'violet'].map(getThemeColour);
    this.geometry = {
      columnCount: canvas.width,
      columnsPerS: canvas.width / windowS,
      pixelRatio,
      eegSpacingMicrovolts,
      colours,
    };
    this.painters = lanes.map((lane) => new LanePainter(lane, this.geometry));
  }

  push(chunks: readonly PlotChunk[]): void {
    for (const chunk of chunks)
      for (const { lane, columns } of this.painters) if (lane.stream.id === chunk.streamId) columns.push(chunk);
  }

  rescale(nowS: number): void {
    for (const painter of this.painters) if (!painter.lane.isStacked) painter.rescale(this.timeToColumn(nowS));
  }

  /** Tick labels are relative to `startS`. */
  draw(nowS: number, spans: readonly Span[], startS: number): void {
    const { context, canvas } = this;
    const { pixelRatio, columnsPerS } = this.geometry;
    const lastColumn = this.timeToColumn(nowS);
    const timeToX = (timeS: number): number => this.timeToColumn(timeS) - lastColumn + canvas.width;
    const margin = MARGIN_PX * pixelRatio;
    const fillRect = (colour: string, x: number, y: number, width: number, height: number): void => {
      context.fillStyle = colour;
      context.fillRect(x, y, width, height);
    };
    fillRect(this.getColour('surface'), 0, 0, canvas.width, canvas.height);

    for (const { startS: spanStartS, endS, phase, label } of spans) {
      const left = Math.max(0, timeToX(spanStartS));
      const right = Math.min(canvas.width, timeToX(endS));
      if (right <= left) continue;
      const tone = this.getColour(getLabelTone(label));
      fillRect(`${tone}10`, left, 0, right - left, canvas.height - margin);
      fillRect(`${tone}20`, left, 0, right - left, margin);
      fillRect(tone, left, 0, left > 0 ? 2 * pixelRatio : 0, canvas.height - margin);
      const caption = phase === label ? label : `${phase} · ${label}`;
      if (context.measureText(caption).width + margin < right - left)
        context.fillText(caption, left + margin / 3, 0.7 * margin);
    }

    const stepS = TICK_STEPS_S.find((step) => step * columnsPerS >= MIN_TICK_SPACING_PX * pixelRatio) ?? 60;
    for (
      let tickS = Math.floor((nowS - startS) / stepS) * stepS;
      tickS >= 0 && timeToX(startS + tickS) >= 0;
      tickS -= stepS
    ) {
      fillRect(this.getColour('line'), timeToX(startS + tickS), margin, 1, canvas.height - 1.3 * margin);
      context.fillStyle = this.getColour('muted');
      context.fillText(formatDuration(tickS), timeToX(startS + tickS) + 4 * pixelRatio, canvas.height - 0.3 * margin);
    }

    for (const painter of this.painters) {
      fillRect(
        this.getColour('line'),
        0,
        Math.round((painter.lane.top + painter.lane.height) * pixelRatio),
        canvas.width,
        1,
      );
      painter.draw(context, 0, lastColumn);
    }
  }

  private timeToColumn(timeS: number): number {
    return Math.floor(timeS * this.geometry.columnsPerS);
  }

  private getColour(name: string): string {
    return this.colours.get(name) ?? this.colours.set(name, getThemeColour(name)).get(name)!;
  }
}
