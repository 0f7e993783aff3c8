import { existsSync, readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readText } from '#main/platform/files.ts';
import { openRecordingPath } from '#main/storage/import-sources.ts';
import { startStation } from '#test/support/cli.ts';
import { connectClient } from '#test/support/client.ts';
import { BRAINVISION_FILES, encodeE4Archive } from '#test/support/sample-files.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';

const EDA = '1560279825\n4\n0.5\n0.25\n';
const HEADER = 'participant,file,label,start_s,end_s\n';

function writeTestFile(name: string, content: string | Uint8Array, directory = createTemporaryDirectory()) {
  writeFileSync(join(directory, name), content);
  return join(directory, name);
}

/** A sparse file, which uses no disk space. */
function createSparseFile(name: string, megabytes: number) {
  const file = writeTestFile(name, '');
  truncateSync(file, megabytes * 1e6 + 1);
  return file;
}

test.for([
  ['a.zip', 250, /over 250 MB/],
  ['a.avro', 100, /over 100 MB/],
  ['a.vhdr', 50, /over 50 MB/],
] as const)('%s is refused above %d MB', ([name, megabytes, message]) => {
  expect(() => openRecordingPath(createSparseFile(name, megabytes))).toThrow(message);
});

test('a table is refused above 100 MB', () => {
  expect(() => readText(createSparseFile('labels.csv', 100))).toThrow('over 100 MB');
});

test('an archive is checked against its declared uncompressed size', () => {
  const writeArchiveDeclaring = (bytes: number) => {
    const archive = Buffer.from(encodeE4Archive({ 'EDA.csv': EDA + '0.5\n'.repeat(1e5) }));
    archive.writeUInt32LE(bytes, archive.lastIndexOf('PK\x01\x02') + 24);
    return writeTestFile('a.zip', archive);
  };
  expect(() => openRecordingPath(writeArchiveDeclaring(250e6 + 1))).toThrow('unpacks to over 250 MB');
  expect(() => openRecordingPath(writeArchiveDeclaring(1000))).toThrow('EDA.csv in it is damaged');
});

test('a header cannot reach outside its directory', () => {
  const parent = createTemporaryDirectory();
  writeTestFile('other.eeg', BRAINVISION_FILES['a.eeg']!, parent);
  const header = String(BRAINVISION_FILES['a.vhdr']).replace(/DataFile=.*/, `DataFile=${join(parent, 'other.eeg')}`);
  expect(() => openRecordingPath(writeTestFile('a.vhdr', header))).toThrow('Put the two in one folder');
});

const parent = createTemporaryDirectory();
const study = join(parent, 'study');
let station: Awaited<ReturnType<typeof startStation>>;
let client: Awaited<ReturnType<typeof connectClient>>;
beforeAll(async () => {
  station = await startStation(['--study', study]);
  client = await connectClient(station.url);
});
afterAll(() => station.stop());

async function upload(parts: string[], content: string | Uint8Array, bytes = content.length) {
  const directory = await client.call('import.beginUpload', { bytes });
  return client.call('import.upload', { folder: directory, parts, base64: Buffer.from(content).toString('base64') });
}

test('an upload above 4 GB is refused before it starts', async () => {
  await expect(client.call('import.beginUpload', { bytes: 4e9 + 1 })).rejects.toThrow('Up to 4 GB');
});

test('an upload cannot exceed its declared size', async () => {
  await expect(upload(['a.csv'], 'four', 3)).rejects.toThrow('has ended');
});

test('the path of an upload cannot leave the study', async () => {
  for (const parts of [['..', '..', 'out.csv'], ['../../out.csv'], ['..\\..\\out.csv'], [join(parent, 'out.csv')]])
    await expect(upload(parts, 'text')).rejects.toThrow('cannot be called');
  await expect(client.call('import.upload', { folder: parent, parts: ['out.csv'], base64: '' })).rejects.toThrow(
    'has ended',
  );
});

test('a path in an uploaded manifest cannot leave the upload', async () => {
  const outsidePath = writeTestFile('a.zip', encodeE4Archive({ 'EDA.csv': EDA }));
  for (const [row, message] of [
    [`P1,${outsidePath},rest,0,1`, 'was not dropped with it'],
    ['P1,../study.db,rest,0,1', 'was not dropped with it'],
    ['../../P1,a.zip,rest,0,1', "cannot be a participant's ID"],
  ] as const) {
    const file = await upload(['labels.csv'], HEADER + row);
    await expect(client.call('import.run', { items: [{ file }] })).rejects.toThrow(message);
  }
});

test('a path in an archive cannot leave the study', async () => {
  const file = await upload(['a.zip'], encodeE4Archive({ '../../../EDA.csv': EDA, '../../../out.csv': 'text' }));
  expect(await client.call('import.run', { items: [{ file, participant: 'P1' }] })).toMatchObject({ imported: 1 });
  expect([readdirSync(parent), existsSync(join(study, 'EDA.csv'))]).toEqual([['study'], false]);
});
