import { globSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openRecordingFile } from '#core/formats/registry.ts';
import { createFileSource } from '#main/platform/files.ts';
import { ROOT } from '#test/support/data.ts';
import { openInMemory, readAllValues } from '#test/support/reference-recordings.ts';

describe.for(globSync('*.pkl', { cwd: join(ROOT, 'test/fixtures/wesad') }))('%s', (name) => {
  const { tracks, segments } = openRecordingFile(createFileSource(join(ROOT, 'test/fixtures/wesad', name)));

  test('has the chest and wrist streams', () => {
    expect(tracks.map(({ stream, sampleCount }) => [stream.name, sampleCount])).toEqual([
      ['RespiBAN', 14],
      ['EDA', 1],
      ['ACC', 1],
    ]);
  });

  test('has the stored sample values', () => {
    expect([...tracks[0]!.read(13, 1)]).toEqual([113, 213, 313, 413, 513, 513.25, 513.5, 613]);
    expect(readAllValues(tracks[2]!)).toEqual([64, 64.25, 64.5].map((count) => count / 64));
  });

  test('has a segment for each condition', () => {
    expect(segments!.map(({ phase, label, startS }) => `${phase} ${label} ${Math.round(700 * startS)}`)).toEqual([
      'Base baseline 2',
      'TSST stress 4',
      'Medi 1 meditation 6',
      'Fun amusement 10',
      'Medi 2 meditation 12',
    ]);
  });
});

test('a pickle that references a function is rejected', () => {
  expect(() => openInMemory({ 'S2.pkl': "cbuiltins\nprint\n(S'hello'\ntR." })).toThrow(/asks to run builtins\.print/);
});
