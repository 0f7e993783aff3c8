import { beforeEach, expect, test } from 'vitest';
import { findPartitionPoint, computeMedian } from '#core/base/statistics.ts';
import { findFileBeats } from '#core/formats/detect-beats-in-file.ts';
import { findChannelsByRole } from '#core/signal/stream.ts';
import { computeBeatF1, readAnnotatedBeatsS, openDataFile } from '#test/support/beats.ts';
import { runCli } from '#test/support/cli.ts';
import { getDataPath, skipUnlessData } from '#test/support/data.ts';
import { kernels } from '#test/support/live-estimation.ts';

beforeEach((context) => skipUnlessData(context));

test('beats match the inter-beat intervals of an E4 within 10 ms', () => {
  const file = openDataFile('induced-stress/S01.zip');
  const { timesS } = findFileBeats(file, undefined, kernels);
  const { chunk } = file.irregularTracks.find(({ stream }) => findChannelsByRole(stream, 'beatInterval').length > 0)!;
  const errorsS = Array.from(chunk.timesS, (endS, index) => {
    const beat = findPartitionPoint(timesS.length, (beatIndex) => timesS[beatIndex]! < endS - 0.1);
    return Math.max(
      Math.abs(timesS[beat]! - endS),
      Math.abs(timesS[beat]! - timesS[beat - 1]! - Number(chunk.values[index])),
    );
  });
  expect(computeMedian(errorsS)).toBeLessThan(0.01);
});

test('the `beats` command finds the annotated beats in a noisy record', async () => {
  const { timesS } = await runCli('beats', getDataPath('mitdb/105.hea'));
  expect(computeBeatF1([[timesS, readAnnotatedBeatsS('105')]])).toBeGreaterThan(0.995);
});

test.for(['eegmat/Subject06_1.edf', 'formats/opensignals/ecg_sample.txt', 'formats/opensignals/bvp_sample.txt'])(
  '%s gives a plausible beat series',
  (path) => {
    const { heartRateBpm, rejectedShare } = findFileBeats(openDataFile(path), undefined, kernels);
    expect(heartRateBpm).toSatisfy((bpm: number) => bpm > 50 && bpm < 110);
    expect(rejectedShare).toBeLessThan(0.1);
  },
);

test('a channel with too low a sampling rate is rejected', () => {
  const file = openDataFile('induced-stress/S01.zip');
  expect(() => findFileBeats(file, 'EDA', kernels)).toThrow('EDA is sampled at 4 Hz');
});

test('an unknown channel is rejected with the available names', () => {
  const file = openDataFile('induced-stress/S01.zip');
  expect(() => findFileBeats(file, 'II', kernels)).toThrow(/no channel "II".*BVP/);
});
