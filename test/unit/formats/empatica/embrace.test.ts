import { expect, test } from 'vitest';
import { openEmbraceFiles } from '#core/formats/empatica/embrace.ts';
import { readAllTimes } from '#test/support/reference-recordings.ts';
import { encodeEmbraceFile, createFileSource } from '#test/support/sample-files.ts';
import { expectClose } from '#test/support/signals.ts';

const files = { 'b.avro': encodeEmbraceFile(1.7e9 + 60, 'deflate', 0.001), 'a.avro': encodeEmbraceFile(1.7e9, 'null') };
const { tracks, annotations, startedAt } = openEmbraceFiles(
  'day',
  Object.keys(files).map((name) => createFileSource(files, name)),
);

test('files are merged into one recording', () => {
  expect([startedAt, tracks.map(({ stream }) => stream.name), annotations!.length]).toEqual([
    '2023-11-14T22:13:20.000Z',
    ['EDA', 'ACC'],
    2,
  ]);
});

test('the gap between files is kept', () => {
  expect([readAllTimes(tracks[0]!).slice(7, 9), [...tracks[0]!.read(7, 2)]]).toEqual([
    [1.75, 60],
    [8, 1],
  ]);
});

test('acceleration is scaled with the parameters of each file', () => {
  expectClose(tracks[1]!.read(127, 2), [1, -0.5, 0, 2.048, -1.024, 0], 1e-6);
});
