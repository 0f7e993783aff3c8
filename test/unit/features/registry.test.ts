import { expect, test } from 'vitest';
import { FEATURE_SETS, LIVE_FEATURE_SETS } from '#core/features/registry.ts';
import type { StreamChunk } from '#core/signal/stream.ts';
import { respiban } from '#main/acquisition/devices/respiban/lsl.ts';
import { chunksBySecond, spans, streams, wristStreams } from '#test/support/estimation-scenario.ts';
import { computeFeatureWindows, simulateChunks, createSpan } from '#test/support/live-estimation.ts';
import { expectClose } from '#test/support/signals.ts';

const alternativeHistory = simulateChunks(streams, spans, 2).slice(0, -120);
test.for(LIVE_FEATURE_SETS)('$id is independent of samples older than 120 s', (featureSet) => {
  const computeLastRow = (inputChunks: StreamChunk[][]) =>
    computeFeatureWindows(featureSet, {
      streams,
      spans: [createSpan('stress', 280, 340)],
      readChunks: () => inputChunks.flat(),
    }).at(-1)!.row as Float32Array;
  const recent = chunksBySecond.slice(-120);
  const expected = computeLastRow(chunksBySecond);
  expectClose(computeLastRow(recent), expected, 1e-3);
  expectClose(computeLastRow([...alternativeHistory, ...recent]), expected, 1e-3);
});

test('every peripheral feature set gives finite values at the native device rates', () => {
  const deviceStreams = [...respiban.defaultStreams, ...wristStreams].map((stream, id) => ({ ...stream, id }));
  const inputChunks = simulateChunks(deviceStreams, [createSpan('stress', 0, 120)]).flat();
  for (const featureSet of FEATURE_SETS.filter(({ roles }) => !roles.flat().includes('eeg'))) {
    const row = computeFeatureWindows(featureSet, {
      streams: deviceStreams,
      spans: [createSpan('stress', 0, 120)],
      readChunks: () => inputChunks,
    }).at(-1)!.row;
    expect(row, featureSet.id).toSatisfy((values) => values instanceof Float32Array && values.every(Number.isFinite));
  }
});
