import { describe, expect, test } from 'vitest';
import { createRegularTimes, type Stream } from '#core/signal/stream.ts';
import { MinMaxColumns } from '#renderer/operator/session/plots/columns.ts';
import { layOutLanes } from '#renderer/operator/session/plots/lanes.ts';
import { createTrueTimeStream } from '#test/support/simulated-clocks.ts';
import { EEG_STREAM } from '#test/support/eeg-stream.ts';

describe('the live plot', () => {
  const COLUMNS_PER_S = 2000;
  const createColumns = (stream: Stream, slots: number, perS: number) =>
    new MinMaxColumns(layOutLanes([stream], 'all', 0, 100)[0]!, slots, perS);

  test.for([1, 4, 64, 700, 1000])('at %i Hz an event is drawn within one sample of its time', (rateHz) => {
    const eventS = 3.3337;
    const timesS = createRegularTimes(0, rateHz, 0, 6 * rateHz);
    const columns = createColumns({ ...createTrueTimeStream(rateHz, 0), id: 2 }, 6 * COLUMNS_PER_S, COLUMNS_PER_S);
    columns.push({ streamId: 2, timesS, values: Float32Array.from(timesS, (timeS) => Number(timeS >= eventS)) });
    const drawnS = columns.highs.findIndex((high) => high >= 0.5) / COLUMNS_PER_S;
    expect(Math.abs(drawnS - eventS)).toBeLessThanOrEqual(1 / rateHz);
  });

  test('after two hours the buffer holds only the visible columns', () => {
    const columns = createColumns({ ...EEG_STREAM, rateHz: 1000 }, 1000, 100);
    const values = new Float32Array(128 * 1000);
    for (const second of [0, 3600, ...Array.from({ length: 11 }, (_, index) => 7189 + index)])
      columns.push({ streamId: 2, timesS: createRegularTimes(second, 1000, 0, 1000), values });
    expect([columns.newestS, columns.lows.length]).toEqual([7199.999, 128 * 1000]);
    expect([718_999, 719_000, 719_999].map((column) => columns.getColumnOffset(column) !== undefined)).toEqual([
      false,
      true,
      true,
    ]);
  });
});
