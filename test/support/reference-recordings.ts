import { existsSync, globSync, readFileSync } from 'node:fs';
import { relative } from 'node:path';
import { expect } from 'vitest';
import { openRecordingFile } from '#core/formats/registry.ts';
import { readTrackTimes, type Track } from '#core/formats/source.ts';
import { findChannelsByRole, type Role } from '#core/signal/stream.ts';
import { openDataFile } from './beats.ts';
import { getDataPath } from './data.ts';
import { createFileSource, type FileContents } from './sample-files.ts';
import { expectClose } from './signals.ts';

export interface ExpectedEvent {
  onset: number;
  duration: number | null;
  text: string;
}

export const readExpected = (path: string) => JSON.parse(readFileSync(getDataPath(`${path}.expected.json`), 'utf8'));
export const openInMemory = (files: FileContents, rateHz?: number) =>
  openRecordingFile(createFileSource(files), { rateHz });
export const readAllValues = (track: Track) => [...track.read(0, track.sampleCount)];
export const readAllTimes = (track: Track) => [...readTrackTimes(track, 0, track.sampleCount)];

/** Without the shared data, returns `pattern` itself, so that one test reports the missing data. */
export const listSampleFiles = (pattern: string) =>
  existsSync(getDataPath('formats'))
    ? globSync(getDataPath(`formats/${pattern}`)).map((path) => relative(getDataPath(''), path))
    : [pattern];

export function readChannels(tracks: Track[]) {
  return tracks.flatMap((track) => {
    const values = track.read(0, track.sampleCount);
    const channelCount = track.stream.channels.length;
    return track.stream.channels.map((channel, index) => {
      const column = Array.from({ length: track.sampleCount }, (_, sample) => values[sample * channelCount + index]!);
      return { ...channel, rateHz: track.stream.rateHz, column };
    });
  });
}

/** Reads one channel of the WESAD chest excerpt, at 700 Hz. */
export function readChestSignal(role: Role, durationS?: number) {
  const track = openDataFile('wesad/chest/S16_excerpt.pkl').tracks.find(
    ({ stream }) => stream.rateHz === 700 && findChannelsByRole(stream, role).length > 0,
  )!;
  const [channel] = findChannelsByRole(track.stream, role);
  return track
    .read(0, durationS ? 700 * durationS : track.sampleCount)
    .filter((_, index) => index % track.stream.channels.length === channel);
}

export const expectFloat32Close = (actual: number[], expected: number[]) =>
  expectClose(actual, expected, 1e-9 + 2e-7 * Math.max(...expected.map(Math.abs)));

export function expectMatchesMne(path: string) {
  const { tracks } = openDataFile(path);
  const { mne } = readExpected(path);
  const channels = readChannels(tracks);
  expect(channels.map(({ label }) => label)).toEqual(mne.channels);
  channels.forEach(({ column, unit, rateHz, role }, index) => {
    expect([rateHz, column.length]).toEqual([mne.sfreq, mne.n_samples]);
    // MNE keeps only the trigger bits of a status channel.
    if (role === 'marker') return;
    const scale = unit.startsWith('µ') ? 1e-6 : 1;
    const mean = column.reduce((sum, value) => sum + value, 0) / column.length;
    expectFloat32Close(
      [...column.slice(0, 5), column.at(-1)!, mean].map((value) => 1e6 * scale * value),
      [...mne.first_samples[index], mne.last_sample[index], mne.mean[index]].map((value) => 1e6 * value),
    );
  });
}
