import { copyFileSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filterEventsByType } from '#core/events/session-events.ts';
import { openRecording } from '#main/storage/recording-files.ts';
import { Study } from '#main/station/study/database/study.ts';
import { runCli } from '#test/support/cli.ts';
import { ROOT } from '#test/support/data.ts';
import {
  encodeDiscontinuousEdf,
  encodeE4Archive,
  encodeRespibanText,
  type FileContents,
} from '#test/support/sample-files.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { START_S, createFormulaSource, storeSession, createStreamInfo } from '#test/support/stored-session.ts';

function writeDirectory(files: FileContents, directory = createTemporaryDirectory()) {
  mkdirSync(directory, { recursive: true });
  for (const [name, content] of Object.entries(files)) writeFileSync(join(directory, name), content);
  return directory;
}

function readRecords(directory: string) {
  const study = new Study(directory);
  const records = study.sessions.list().map(({ id }) => study.sessions.getRecord(id));
  study.close();
  return records;
}

const writeDiscontinuousEdf = () => join(writeDirectory({ 'Müller é.edf': encodeDiscontinuousEdf() }), 'Müller é.edf');

const QUEST = '# Subj;S2\n# ORDER;Base;TSST;sRead\n# START;0.01;0.2;1\n# END;0.1;0.3;2\n# DIM;7;2\n# DIM;5;4\n';

test('inspect describes the streams and events of a file', async () => {
  const file = writeDiscontinuousEdf();
  expect(await runCli('inspect', file)).toMatchObject({
    streams: [{ name: 'EEG', rateHz: 4, channels: [{ label: 'Cz', unit: 'µV' }], samples: 12 }],
    events: [{ timeS: 7.25, text: 'Tone' }],
  });
});

test('an import keeps a gap, an annotation and an assigned role', async () => {
  const study = createTemporaryDirectory();
  const file = writeDiscontinuousEdf();
  await runCli('import', file, '--participant', 'P1', '--study', study, '--channel', 'Cz=ecg::chest');
  const reader = openRecording(readRecords(study)[0]!);
  expect(reader.streams[1]).toMatchObject({
    site: 'chest',
    channels: [{ role: 'ecg', unit: 'µV' }],
    lastS: 7.75,
    sampleCount: 12,
  });
  expect([...reader.readChunks([reader.streams[2]!])]).toMatchObject([
    { timesS: Float64Array.of(7.25), values: ['Tone'] },
  ]);
});

test('a duplicate or a failed import adds nothing to the study', async () => {
  const members = { 'EDA.csv': '1560279825\n4\n0.5\n0.25\n' };
  const study = createTemporaryDirectory();
  const others = writeDirectory({
    'a.zip': encodeE4Archive(members),
    'b.edf': encodeDiscontinuousEdf(),
    'c.edf': 'no',
  });
  const run = (participant: string, ...files: string[]) =>
    runCli('import', ...files, '--participant', participant, '--study', study);
  expect(await run('P1', writeDirectory(members))).toMatchObject({ imported: 1 });
  expect(await run('p1', join(others, 'a.zip'))).toMatchObject({ imported: 0, skipped: 1 });
  await expect(run('P2', join(others, 'b.edf'), join(others, 'c.edf'))).rejects.toThrow('c.edf is not a readable EDF');
  await expect(run('P2', join(others, 'b.edf'), join(others, 'a.zip'))).rejects.toThrow('as a recording of P1');
  expect(readRecords(study)).toHaveLength(1);
  expect(readdirSync(study, { recursive: true }).filter((name) => /xdf$|^\.imp/.test(String(name)))).toHaveLength(1);
});

test('many files are processed in their order', async () => {
  const archives = Array.from({ length: 12 }, (_, index) => [
    `${index}.zip`,
    encodeE4Archive({ 'EDA.csv': `1560279825\n4\n${'1\n'.repeat(4 * (12 - index))}` }),
  ]);
  const study = createTemporaryDirectory();
  const files = Object.fromEntries(archives) as FileContents;
  const run = (given: FileContents) => runCli('import', writeDirectory(given), '--participant', 'P1', '--study', study);
  await expect(run({ ...files, '6.zip': 'no', '7.zip': 'no' })).rejects.toThrow('6.zip is not a readable');
  expect(readdirSync(study).filter((name) => /^(\.imp|recordings)/.test(name))).toEqual([]);
  await run(files);
  expect(readRecords(study).map(({ title, endS }) => [title, endS])).toEqual(
    archives.map(([name], index) => [name, 12 - index]),
  );
});

test('WESAD imports as it is distributed, with its labels and ratings', async () => {
  const study = createTemporaryDirectory();
  const root = writeDirectory({ 'readme.txt': 'Read me' });
  const raw = {
    'S2_quest.csv': QUEST,
    'S2_respiban.txt': encodeRespibanText([...Array(400).keys()], 10),
    'S2_readme.txt': 'Notes',
  };
  copyFileSync(
    join(ROOT, 'test/fixtures/wesad/python2-protocol0.pkl'),
    join(writeDirectory(raw, join(root, 'S2')), 'S2.pkl'),
  );
  writeDirectory({ 'S3_quest.csv': QUEST, 'S3_respiban.txt': raw['S2_respiban.txt'] }, join(root, 'S3'));
  expect(await runCli('import', root, '--study', study)).toMatchObject({
    participants: 2,
    imported: 2,
    segments: 7,
    reports: 4,
  });
  const [pickled, text] = readRecords(study);
  expect(filterEventsByType(pickled!.events, 'report')[1]).toMatchObject({
    phase: 'TSST',
    timeS: 4 / 700,
    scores: { valence: 5 },
  });
  expect(filterEventsByType(text!.events, 'segment')[1]).toMatchObject({ label: 'stress', timeS: 20, endS: 30 });
});

test('an E4 archive with a wrong, drifting clock is aligned by the taps when attached', async () => {
  const tapsS = [10, 10.4, 280, 280.4];
  const computeAccelerationG = (timeS: number, sample: number) =>
    tapsS.reduce((sum, tapS) => sum + Math.exp(-(((timeS - tapS) / 0.025) ** 2)), 0.01 * Math.sin(sample ** 2));
  const directory = createTemporaryDirectory();
  const startedAt = '2024-03-04T10:00:00+01:00';
  const study = new Study(directory);
  const chest = createFormulaSource(createStreamInfo('Band', 200, [['X', 'g', 'acceleration']]), (sample) =>
    computeAccelerationG(sample / 200, sample),
  );
  const { file } = storeSession(study, { participant: 'P1', durationS: 300, sources: [chest], events: [], startedAt });
  study.close();
  await runCli('verify', '--study', directory);
  const before = readFileSync(file);

  // By its own clock the archive starts 600 s before the session. That clock is 1.2 s slow, and loses 100 ppm.
  const getTrueTimeS = (sample: number) => 1.2 + (sample / 32 - 600) * 1.0001;
  const start = Date.parse(startedAt) / 1000 - 600;
  const rows = Array.from(
    { length: 32 * 1200 },
    (_, sample) => `${Math.round(64 * computeAccelerationG(getTrueTimeS(sample), sample))},0,64`,
  );
  const archive = join(
    writeDirectory({
      'e4.zip': encodeE4Archive({ 'ACC.csv': `${start}, ${start}, ${start}\n32, 32, 32\n${rows.join('\n')}\n` }),
    }),
    'e4.zip',
  );
  const attach = () => runCli('attach', archive, '--participant', 'P1', '--study', directory);
  expect(await attach()).toMatchObject({ device: 'E4 archive', coveredShare: 1, taps: [{}, {}] });

  const reader = openRecording(readRecords(directory)[0]!);
  const wrist = reader.streams.find(({ device }) => device === 'E4 archive')!;
  expect(wrist.sampleCount).toBe(32 * 360);
  expect(Math.abs(wrist.firstS - START_S - getTrueTimeS(32 * 570))).toBeLessThan(1 / 32);
  expect(Math.abs(wrist.lastS - START_S - getTrueTimeS(32 * 930 - 1))).toBeLessThan(1 / 32);
  const startsS = Array.from(reader.readChunks(), ({ timesS }) => timesS[0]!);
  expect(startsS).toEqual(startsS.toSorted((first, second) => first - second));
  await expect(attach()).rejects.toThrow('attached to this session already');
  expect([readFileSync(file).equals(before), (await runCli('verify', '--study', directory)).ok]).toEqual([true, true]);
});
