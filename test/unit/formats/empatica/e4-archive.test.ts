import { expect, test } from 'vitest';
import { describeFile } from '#core/formats/description.ts';
import { openRecordingFile } from '#core/formats/registry.ts';
import { openDataFile } from '#test/support/beats.ts';
import { skipUnlessData } from '#test/support/data.ts';
import { encodeE4Archive, createFileSource } from '#test/support/sample-files.ts';

const createArchive = (eda: string) => createFileSource({ 'e4.zip': encodeE4Archive({ 'EDA.csv': eda }) });

test.for([
  '1560279825.000000\n4.000000\n0.5\n0.25\n',
  '2019-06-11 19:03:45\r\n4.0\r\n0.5\r\n\r\n0.25',
  '1.560279825e+09,\n4,\n5e-1,\n0.25,\n',
])('reads %j', (eda) => {
  const { startedAt, tracks } = openRecordingFile(createArchive(eda));
  expect([startedAt, [...tracks[0]!.read(0, 2)]]).toEqual(['2019-06-11T19:03:45.000Z', [0.5, 0.25]]);
});

test.for([
  [
    '1560279825.000000, 1560279825.000000, 1560279825.000000\n32.0, 32.0, 32.0\n-64,0,32',
    '1560279825.0, IBI\n1.5,0.75',
  ],
  ['1560279825;1560279825;1560279825\n32;32;32\n-64;0;32', '1560279825; IBI\n1,5;0,75'],
  ['"1560279825","1560279825","1560279825"\n"32","32","32"\n"-64","0","32"', '"1560279825"\t"IBI"\n"1.5"\t"0.75"'],
])('reads %j as a spreadsheet saved it', ([acc, ibi]) => {
  const file = openRecordingFile(createFileSource({ 'e4.zip': encodeE4Archive({ 'ACC.csv': acc!, 'IBI.csv': ibi! }) }));
  const { timesS, values } = file.irregularTracks[0]!.chunk;
  expect([file.startedAt, ...file.tracks[0]!.read(0, 1), ...timesS, ...values]).toEqual([
    ...['2019-06-11T19:03:45.000Z', -1, 0, 0.5],
    ...[1.5, 0.75],
  ]);
});

test('rejects a start time that a spreadsheet rounded', () => {
  expect(() => openRecordingFile(createArchive('1.56E+09\n4\n0.5'))).toThrow('does not start with a time');
});

test('rejects a member with a checksum mismatch', () => {
  const archive = Buffer.from(encodeE4Archive({ 'EDA.csv': '1560279825\n4\n0.5\n0.25\n' }, false));
  archive.write('7', archive.indexOf('0.25') + 2);
  expect(() => openRecordingFile(createFileSource({ 'e4.zip': archive }))).toThrow('EDA.csv in it is damaged');
});

test('reports the line number of an invalid value', () => {
  expect(() => openRecordingFile(createArchive('1560279825\n4\n0.5\nabc'))).toThrow(/line 4 of EDA\.csv/);
});

test('deduplicates a repeated recording with a remark', (context) => {
  skipUnlessData(context);
  const { durationS, remarks, streams, events } = describeFile(openDataFile('formats/e4/recorded_twice.zip'));
  expect([Math.round(durationS), streams[0]!.samples, events.length, remarks.length]).toEqual([1549, 99088, 13, 1]);
});
