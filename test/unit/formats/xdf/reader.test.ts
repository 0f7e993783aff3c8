import { expect, test } from 'vitest';
import { E4_SIGNALS } from '#core/codecs/e4.ts';
import { describeFile } from '#core/formats/description.ts';
import { readFileChunks } from '#core/formats/source.ts';
import { XdfEncoder } from '#core/formats/xdf/encoder.ts';
import { XdfReader } from '#core/formats/xdf/reader.ts';
import { createFileSource } from '#main/platform/files.ts';
import { openDataFile } from '#test/support/beats.ts';
import { getDataPath, skipUnlessData } from '#test/support/data.ts';
import { expectFloat32Close, listSampleFiles, readExpected } from '#test/support/reference-recordings.ts';
import { expectClose, createMemorySource } from '#test/support/signals.ts';

test.for(['example-files/minimal.xdf', 'example-files/clock_resets.xdf', 'lslautobids/eego_129ch.xdf'])(
  '%s matches pyxdf',
  (name, context) => {
    skipUnlessData(context);
    const reader = new XdfReader(createFileSource(getDataPath(`formats/xdf/${name}`)));
    for (const expected of readExpected(`formats/xdf/${name}`).streams) {
      const stream = reader.streams.find(({ id }) => id === expected.stream_id)!;
      expect([stream.name, stream.sampleCount]).toEqual([expected.name, expected.n_samples]);
      if (stream.sampleCount === 0) continue;
      const chunks = [...reader.readChunks([stream])];
      const timesS = chunks.flatMap((chunk) => [...chunk.timesS]);
      const { first, last } = expected.timestamps_synchronised;
      expectClose([timesS[0]!, timesS.at(-1)!], [first[0], last.at(-1)], 1e-3);
      expect([...chunks[0]!.values.slice(0, stream.channels.length)]).toEqual(expected.first_samples[0]);
    }
  },
);

test('a file truncated at any byte is read up to its last complete chunk', () => {
  const encodedChunks: Uint8Array[] = [];
  const encoder = new XdfEncoder((bytes) => encodedChunks.push(bytes), undefined);
  encoder.addStream(7, E4_SIGNALS.EDA.stream);
  const chunkEndOffsets = [1, 2, 3].map((value) => {
    encoder.addSamples(7, { timesS: Float64Array.of(value), values: Float32Array.of(value) });
    return Buffer.concat(encodedChunks).length;
  });
  encoder.finish();
  const file = Buffer.concat(encodedChunks);
  for (let length = 4; length <= file.length; length++) {
    const values = [...new XdfReader(createMemorySource(file.subarray(0, length), 'cut.xdf')).readChunks()].map(
      (chunk) => chunk.values[0],
    );
    expect(values).toEqual([1, 2, 3].filter((_, index) => chunkEndOffsets[index]! <= length));
  }
});

test.for(listSampleFiles('xdf/*/*.xdf'))('%s imports with the samples and times of pyxdf', (path, context) => {
  skipUnlessData(context);
  const file = openDataFile(path);
  const { streams } = describeFile(file);
  const chunks = Array.from(readFileChunks(file), (chunk) => structuredClone(chunk));
  const expected = readExpected(path).streams;
  const originS = Math.min(
    ...expected.flatMap(
      (stream: { timestamps_synchronised: { first: number[] } }) => stream.timestamps_synchronised.first,
    ),
  );
  expect(streams).toHaveLength(expected.length);
  for (const {
    name,
    n_samples,
    channel_count,
    first_samples,
    last_samples,
    channel_sums,
    timestamps_synchronised: times,
  } of expected) {
    const index = streams.findIndex((stream) => stream.name === name);
    expect([streams[index]!.samples, streams[index]!.channels.length]).toEqual([n_samples, channel_count]);
    if (n_samples === 0) continue;
    const streamChunks = chunks.filter((chunk) => chunk.index === index);
    const values = streamChunks.flatMap((chunk): (number | string)[] => [...chunk.values]);
    expect([values.slice(0, channel_count), values.slice(-channel_count)]).toEqual([
      first_samples[0],
      last_samples.at(-1),
    ]);
    const sum = values.reduce(
      (total: number, value, valueIndex) => total + (valueIndex % channel_count === 0 ? Number(value) : 0),
      0,
    );
    if (channel_sums) expectFloat32Close([sum], [channel_sums[0]]);
    // The import dejitters timestamps, which moves each by up to its jitter.
    expectClose(
      [streamChunks[0]!.timesS[0]!, streamChunks.at(-1)!.timesS.at(-1)!],
      [times.first[0] - originS, times.last.at(-1) - originS],
      0.06,
    );
  }
});
