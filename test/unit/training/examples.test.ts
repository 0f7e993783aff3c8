import { expect, test } from 'vitest';
import { findById } from '#core/base/errors.ts';
import { FEATURE_SETS } from '#core/features/registry.ts';
import type { Stream, StreamChunk } from '#core/signal/stream.ts';
import { extractExamples } from '#core/training/examples.ts';
import { chunksBySecond, spans, streams } from '#test/support/estimation-scenario.ts';
import { kernels } from '#test/support/live-estimation.ts';

test.for(['wrist-trends', 'eeg-spectra'])('%s gives the same rows for any chunk duration', (id) => {
  const computeRows = (readChunks: StreamChunk[]) =>
    extractExamples(
      findById(FEATURE_SETS, id, 'set'),
      'P',
      { streams, spans, readChunks: () => readChunks },
      kernels,
    ).flatMap(({ row }) => [...row!]);
  const joined = [chunksBySecond.slice(0, 300), chunksBySecond.slice(300)].flatMap((part) =>
    streams.map(({ id: streamId }, index) => ({
      streamId,
      timesS: Float64Array.from(part.flatMap((readChunks) => [...readChunks[index]!.timesS])),
      values: Float32Array.from(part.flatMap((readChunks) => [...(readChunks[index]!.values as Float32Array)])),
    })),
  );
  expect(computeRows(joined)).toEqual(computeRows(chunksBySecond.flat()));
});

test('wrist windows have no features after the wristband stops while EEG continues', () => {
  const inputChunks = chunksBySecond.flatMap((readChunks, second) =>
    second < 255 ? readChunks : readChunks.slice(0, 1),
  );
  const readChunks = (requested: readonly Stream[] = streams) =>
    inputChunks.filter(({ streamId }) => requested.some(({ id }) => id === streamId));
  const examples = extractExamples(
    findById(FEATURE_SETS, 'wrist', 'set'),
    'P',
    { streams, spans, readChunks },
    kernels,
  );
  expect(examples.filter(({ row }) => !row).map(({ endS }) => endS)).toEqual([280, 310]);
});
