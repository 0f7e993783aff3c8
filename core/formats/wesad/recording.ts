import { UserError, getErrorMessage } from '#core/base/errors.ts';
import { inferRole } from '#core/signal/roles.ts';
import { E4_SAMPLED_SIGNALS } from '#core/codecs/e4.ts';
import { RESPIBAN_TRANSFERS } from '#core/codecs/plux.ts';
import { createFileStreamInfo, type RecordingFormat, type Track } from '#core/formats/source.ts';
import type { LabelledSegment } from '#core/events/import-events.ts';
import { toNumpyArray, readPickle, type NumpyArray } from './pickle.ts';

const CHEST_RATE_HZ = 700;
const CHEST_SIGNALS = ['ECG', 'EDA', 'EMG', 'Temp', 'ACC', 'Resp'];
const LABELS_PER_READ = 1 << 18;
const MAX_SEGMENT_COUNT = 1000;
/** Indexed by label code minus 1, named as in the questionnaire files. WESAD's readme says to ignore other codes. */
export const WESAD_PHASES = [
  { phase: 'Base', label: 'baseline' },
  { phase: 'TSST', label: 'stress' },
  { phase: 'Fun', label: 'amusement' },
  { phase: 'Medi', label: 'meditation' },
] as const;

const getEntry = (value: unknown, key: string): unknown => (value instanceof Map ? value.get(key) : undefined);

function createChestTracks(chest: unknown): Track[] {
  const parts = CHEST_SIGNALS.flatMap((name) => {
    const array = toNumpyArray(getEntry(chest, name));
    if (array?.columnCount !== (name === 'ACC' ? 3 : 1)) return [];
    const role = inferRole(name);
    const labels = name === 'ACC' ? ['ACC X', 'ACC Y', 'ACC Z'] : [name];
    return [{ array, channels: labels.map((label) => ({ label, role, unit: RESPIBAN_TRANSFERS[role]!.unit })) }];
  });
  const channels = parts.flatMap((part) => part.channels);
  const read: Track['read'] = (firstSample, count) => {
    const values = new Float32Array(count * channels.length);
    let channel = 0;
    for (const { array } of parts) {
      const signalValues = array.read(firstSample, count);
      for (let column = 0; column < array.columnCount; column++, channel++)
        for (let row = 0; row < count; row++)
          values[row * channels.length + channel] = signalValues[row * array.columnCount + column]!;
    }
    return values;
  };
  const sampleCount = Math.min(...parts.map(({ array }) => array.rowCount));
  const stream = createFileStreamInfo('RespiBAN', 'RespiBAN', CHEST_RATE_HZ, channels, 'chest');
  return parts.length > 0 ? [{ stream, startS: 0, sampleCount, read }] : [];
}

function createWristTracks(wrist: unknown): Track[] {
  return E4_SAMPLED_SIGNALS.flatMap(({ stream, countsPerUnit }) => {
    const array = toNumpyArray(getEntry(wrist, stream.name));
    if (array?.columnCount !== stream.channels.length) return [];
    const read: Track['read'] = (first, count) => array.read(first, count).map((value) => value / countsPerUnit);
    return [{ stream, startS: 0, sampleCount: array.rowCount, read }];
  });
}

function readSegments(codes: NumpyArray): LabelledSegment[] {
  const changes: { code: number; timeS: number }[] = [];
  for (let first = 0, lastCode = NaN; first < codes.rowCount; first += LABELS_PER_READ) {
    const block = codes.read(first, Math.min(LABELS_PER_READ, codes.rowCount - first));
    for (let index = 0; index < block.length; index++)
      if (block[index] !== lastCode) {
        lastCode = block[index]!;
        changes.push({ code: lastCode, timeS: (first + index) / CHEST_RATE_HZ });
      }
    if (changes.length > MAX_SEGMENT_COUNT) throw new Error(`its labels change over ${MAX_SEGMENT_COUNT} times`);
  }
  let meditationCount = 0;
  return changes.flatMap(({ code, timeS }, index) => {
    const definition = WESAD_PHASES[code - 1];
    if (!definition) return [];
    if (definition.label === 'meditation') meditationCount++;
    const phase = definition.label === 'meditation' ? `${definition.phase} ${meditationCount}` : definition.phase;
    return [
      {
        phase,
        label: definition.label,
        startS: timeS,
        endS: changes[index + 1]?.timeS ?? codes.rowCount / CHEST_RATE_HZ,
      },
    ];
  });
}

/** One participant's file of the WESAD data set: chest and wrist signals on one clock, with their labels. */
export const wesadFormat: RecordingFormat = {
  id: 'wesad',
  extensions: ['.pkl'],
  open(source) {
    try {
      const content = readPickle(source);
      const signals = getEntry(content, 'signal');
      const tracks = [
        ...createChestTracks(getEntry(signals, 'chest')),
        ...createWristTracks(getEntry(signals, 'wrist')),
      ];
      if (tracks.length === 0) throw new Error('it has no chest or wrist signals');
      const codes = toNumpyArray(getEntry(content, 'label'));
      return {
        startedAt: undefined,
        tracks,
        irregularTracks: [],
        segments: codes?.columnCount === 1 ? readSegments(codes) : [],
      };
    } catch (error) {
      const reason = error instanceof TypeError ? 'it is damaged' : getErrorMessage(error);
      throw new UserError(
        `${source.name} is not a readable WESAD file: ${reason}. Use a file such as S2.pkl as it is distributed.`,
        { cause: error },
      );
    }
  },
};
