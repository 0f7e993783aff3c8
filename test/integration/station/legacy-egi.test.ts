import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { XdfEncoder } from '#core/formats/xdf/encoder.ts';
import { XdfReader } from '#core/formats/xdf/reader.ts';
import { createRegularTimes } from '#core/signal/stream.ts';
import { Recorder } from '#main/acquisition/recorder.ts';
import { createFileSource } from '#main/platform/files.ts';
import { convertToXdf } from '#main/jobs/import/convert.ts';
import { playVisit } from '#main/jobs/playback.ts';
import { repairSession } from '#main/station/recording/recovery.ts';
import { Study } from '#main/station/study/database/study.ts';
import { getTestCount } from '#test/support/amp-server.ts';
import { readCsv, startStation, runCli } from '#test/support/cli.ts';
import { connectClient } from '#test/support/client.ts';
import { ROOT } from '#test/support/data.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { expectClose } from '#test/support/signals.ts';
import { storeSession } from '#test/support/stored-session.ts';

// From MFFFileWriterUtilities in EGI's Amp Server SDK.
const NA300_MICROVOLTS_PER_COUNT = 0.0244140625;
const NA400_MICROVOLTS_PER_COUNT = 0.00015522042;
const CHANNEL_COUNT = 32;
const SAMPLE_COUNT = 20;

/** Version 0.2.0 wrote these files; see generate.ts beside them. */
const getFixturePath = (name: string) => join(ROOT, 'test/fixtures/legacy-egi', `${name}.xdf`);

const computeMicrovolts = (microvoltsPerCount: number) =>
  Array.from(
    { length: SAMPLE_COUNT * CHANNEL_COUNT },
    (_, index) => getTestCount(Math.floor(index / CHANNEL_COUNT), index % CHANNEL_COUNT) * microvoltsPerCount,
  );
const NA300_MICROVOLTS = computeMicrovolts(NA300_MICROVOLTS_PER_COUNT);

function readEeg(...files: string[]) {
  const reader = new XdfReader(files.map(createFileSource));
  const streams = reader.streams.filter(({ name }) => name === 'EEG');
  return { streams, values: [...reader.readChunks(streams)].flatMap(({ values }) => [...values] as number[]) };
}

function storeLegacySession(file = getFixturePath('NA300-format-1')) {
  const study = new Study(createTemporaryDirectory());
  const { id, file: sessionFile } = storeSession(study, {
    participant: 'P1',
    durationS: 1,
    sources: [],
    events: [{ type: 'segment', timeS: 0, endS: 1, phase: 'calm', label: 'baseline' }],
  });
  copyFileSync(file, sessionFile);
  const record = study.sessions.getRecord(id);
  study.close();
  return { studyDirectory: study.directory, record };
}

function importFile(file: string) {
  const importedFile = join(createTemporaryDirectory(), 'imported.xdf');
  convertToXdf({ file, segments: [] } as never, importedFile);
  return importedFile;
}

describe('a recording by 0.2.0 reads in microvolts', () => {
  test.for([
    ['NA300-format-1', NA300_MICROVOLTS_PER_COUNT],
    ['NA300-format-2', NA300_MICROVOLTS_PER_COUNT],
    ['NA400-format-1', NA400_MICROVOLTS_PER_COUNT],
    ['NA400-format-2', NA400_MICROVOLTS_PER_COUNT],
  ] as const)('from %s', ([name, microvoltsPerCount]) => {
    expectClose(readEeg(getFixturePath(name)).values, computeMicrovolts(microvoltsPerCount), 1e-4);
  });

  test('from its emulator, which sent microvolts', () => {
    expect(new Set(readEeg(getFixturePath('NA300-emulated')).values)).toEqual(new Set([0, 0.5, 1, 1.5]));
  });

  test('in training', () => {
    const chunks = [...playVisit([storeLegacySession().record]).readChunks()];
    expectClose(
      chunks.flatMap(({ values }) => [...values] as number[]),
      NA300_MICROVOLTS,
      1e-4,
    );
  });

  test('in review', async () => {
    await using station = await startStation(['--study', storeLegacySession().studyDirectory]);
    const { call } = await connectClient(station.url);
    const { lanes } = await call('review.open', { sessionId: 1 });
    const laneIndex = lanes.findIndex(({ label }) => label === 'E1');
    const traces = await call('review.traces', { sessionId: 1, fromS: 0, toS: 1, columns: 100, lanes: [laneIndex] });
    expect(traces.lanes[0]!.scale![0]).toBeCloseTo(NA300_MICROVOLTS[0]!, 2);
  });

  test('in a CSV export', async () => {
    const { studyDirectory } = storeLegacySession();
    const { files } = await runCli(
      'export',
      '--study',
      studyDirectory,
      '--format',
      'csv',
      '--out',
      createTemporaryDirectory(),
    );
    const [firstRow] = readCsv(files.find((file: string) => /eeg\.csv$/i.test(file)));
    expect(Number(firstRow!.E1)).toBeCloseTo(NA300_MICROVOLTS[0]!, 2);
  });

  test.for([[[]], [['--keep-private']]])(
    'in an XDF export with options %j that is imported again',
    async ([options]) => {
      const { studyDirectory } = storeLegacySession();
      const args = ['--study', studyDirectory, '--format', 'xdf', '--out', createTemporaryDirectory(), ...options!];
      const { files } = await runCli('export', ...args);
      const importedFile = importFile(files.find((file: string) => file.endsWith('.xdf')));
      expectClose(readEeg(importedFile).values, NA300_MICROVOLTS, 1e-4);
    },
  );

  test('after it is imported', () => {
    expectClose(readEeg(importFile(getFixturePath('NA300-format-1'))).values, NA300_MICROVOLTS, 1e-4);
  });
});

test('exporting and verifying leave the file unchanged', async () => {
  const { studyDirectory, record } = storeLegacySession();
  // The first check adds the events that this study's log has and the fixture lacks.
  await runCli('verify', '--study', studyDirectory);
  const bytes = readFileSync(record.file);
  await runCli('export', '--study', studyDirectory, '--format', 'xdf', '--out', createTemporaryDirectory());
  expect((await runCli('verify', '--study', studyDirectory)).ok).toBe(true);
  expect(readFileSync(record.file)).toEqual(bytes);
});

describe('a session that 0.2.0 began', () => {
  /** No multiple of any amplifier's scale. */
  const RESUMED_MICROVOLTS = Array<number>(CHANNEL_COUNT).fill(12.3456);

  async function resumeSession(legacyFile: string, continuationFile?: string) {
    const { record } = storeLegacySession(legacyFile);
    const { file, streams } = repairSession(record);
    const recorder = new Recorder(file, record.startedAt!, () => undefined, streams);
    const { id } = recorder.addStream(readEeg(file).streams[0]!);
    recorder.flush();
    if (continuationFile) recorder.continueInFile(continuationFile);
    recorder.addSamples(id, {
      timesS: createRegularTimes(5001, 1000, 0, 1),
      values: Float32Array.from(RESUMED_MICROVOLTS),
    });
    await recorder.close();
    return file;
  }

  test('reads as one stream in microvolts after it is resumed', async () => {
    const { streams, values } = readEeg(await resumeSession(getFixturePath('NA300-format-1')));
    expect(streams).toHaveLength(1);
    expectClose(values, [...NA300_MICROVOLTS, ...RESUMED_MICROVOLTS], 1e-4);
  });

  test('has a continuation file that reads in microvolts by itself', async () => {
    const continuationFile = join(createTemporaryDirectory(), 'part-2.xdf');
    await resumeSession(getFixturePath('NA300-format-1'), continuationFile);
    expectClose(readEeg(continuationFile).values, RESUMED_MICROVOLTS, 1e-4);
  });

  test('reads in microvolts if it was interrupted before its first sample', async () => {
    const bytes: Uint8Array[] = [];
    const encoder = new XdfEncoder((chunk) => bytes.push(chunk), undefined);
    for (const { id, info } of new XdfReader(createFileSource(getFixturePath('NA300-format-1'))).scan.streams)
      encoder.addStream(id, info);
    const emptyFile = join(createTemporaryDirectory(), 'empty.xdf');
    writeFileSync(emptyFile, Buffer.concat(bytes));
    expectClose(readEeg(await resumeSession(emptyFile)).values, RESUMED_MICROVOLTS, 1e-4);
  });
});
