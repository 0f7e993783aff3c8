import { UserError, getErrorMessage } from '#core/base/errors.ts';
import { E4_BUTTON, E4_SAMPLED_SIGNALS, E4_SIGNALS, type E4Signal } from '#core/codecs/e4.ts';
import { NumberTable, splitCells, readLeadingLines, type TableLayout } from '#core/formats/csv/number-table.ts';
import { SEPARATORS, detectDecimalMark } from '#core/tabular/number-parser.ts';
import {
  createByteSource,
  formatIsoTime,
  type ByteSource,
  type IrregularTrack,
  type RecordingFile,
  type RecordingFormat,
  type Track,
} from '#core/formats/source.ts';

/** Two days of signals, which is more than the wristband holds. */
const MAX_ARCHIVE_BYTES = 250e6;
const MAX_TAGS_BYTES = 1e6;
const EMPTY_SOURCE = createByteSource(new Uint8Array(), '');
const SUGGESTED_ACTION = 'Use the original export of one session.';
/** Fewer samples than this can repeat by chance. */
const MIN_DUPLICATE_SAMPLE_COUNT = 200;
const START_TIME = /^[\s"]*(?:(\d{4}-[\d :.T-]+)|(\d{9,10}(?:[.,]\d{1,9}(?!\d))?(?![\d.])|\d[.,]\d{8,}e\+?0?9))/i;
const MEMBER_NAME = /(?:^|\/)(bvp|eda|temp|acc|hr|ibi|tags)(?:_[^/]*)?\.csv$/i;

export const isE4Member = (name: string): boolean => MEMBER_NAME.test(name);

/** Exports use Unix seconds or a UTC date. A spreadsheet may have rewritten the seconds in scientific notation. */
function parseUnixTime(line: string): number {
  const [, date, seconds] = START_TIME.exec(line) ?? [];
  return date ? Date.parse(`${date.trim().replace(' ', 'T')}Z`) / 1000 : Number(seconds?.replace(',', '.'));
}

/** Returns the first `count` non-blank lines and the layout of the rest, which a spreadsheet may have changed. */
function readHead(member: ByteSource, count: number, columnCount: number): { head: string[]; layout: TableLayout } {
  const lines = readLeadingLines(member, 2000).map((line, index) => ({ ...line, number: index + 1 }));
  const nonEmptyLines = lines.filter(({ text }) => /[^\s,;]/.test(text));
  const { endByte = member.byteLength, number = 0 } = nonEmptyLines[count - 1] ?? {};
  const isInFirstLine = (candidate: string): boolean => nonEmptyLines[0]?.text.includes(candidate) ?? false;
  const separator =
    SEPARATORS.find(
      (candidate) =>
        isInFirstLine(candidate) && (columnCount > 1 || candidate !== ',' || /,\s*$/.test(nonEmptyLines[0]!.text)),
    ) ?? ';';
  const cells = nonEmptyLines.slice(1).flatMap(({ text }) => splitCells(text, separator));
  const decimalMark = detectDecimalMark(cells, separator);
  return {
    head: nonEmptyLines.slice(0, count).map(({ text }) => text),
    layout: {
      startByte: endByte,
      startLine: number + 1,
      columnCount,
      separator,
      decimalMark,
      suggestedAction: SUGGESTED_ACTION,
    },
  };
}

/** `startS` is a Unix time here. */
function readTrack({ stream, countsPerUnit }: E4Signal, member: ByteSource): Track[] {
  const columns = [...stream.channels.keys()];
  const {
    head: [start, rate = ''],
    layout,
  } = readHead(member, 2, columns.length);
  if (!start) return [];
  const startS = parseUnixTime(start);
  const rateHz = parseFloat(rate.replace('"', ''));
  if (!formatIsoTime(startS) || !(rateHz >= 1 && rateHz <= 1000))
    throw new UserError(
      `${member.name} does not start with a time and a rate, as the E4 writes it. ${SUGGESTED_ACTION}`,
    );
  const table = new NumberTable(member, layout);
  const read: Track['read'] = (first, count, values = new Float32Array(count * columns.length)) => {
    table.read(first, columns, values);
    for (let index = 0; countsPerUnit !== 1 && index < values.length; index++) values[index]! /= countsPerUnit;
    return values;
  };
  return [{ stream: { ...stream, rateHz }, startS, sampleCount: table.rowCount, read }];
}

/** Whether the second half is a copy of the first, as when an export was concatenated with itself. */
function isDuplicated(track: Track): boolean {
  const half = track.sampleCount / 2;
  if (!Number.isInteger(half) || half < MIN_DUPLICATE_SAMPLE_COUNT) return false;
  const areHalvesEqual = (count: number): boolean => {
    const first = track.read(0, count);
    const second = track.read(half, count);
    return first.every((value, index) => value === second[index]);
  };
  return areHalvesEqual(MIN_DUPLICATE_SAMPLE_COUNT) && areHalvesEqual(half);
}

function readIntervals(member: ByteSource, startS: number): IrregularTrack {
  const {
    head: [header = ''],
    layout,
  } = readHead(member, 1, 2);
  const statedOffsetS = parseUnixTime(header) - startS;
  if (header && Number.isNaN(statedOffsetS))
    throw new UserError(`${member.name} does not start with a time, as the E4 writes it. ${SUGGESTED_ACTION}`);
  // Some data sets shift the start time of every file except IBI.csv.
  const offsetS = Math.abs(statedOffsetS) < 3600 ? statedOffsetS : 0;
  const intervalsByTimeS = new Map<number, number>();
  // An export that was concatenated with itself repeats its header.
  const readCell = (text: string): number | undefined => (text === 'IBI' || parseUnixTime(text) ? NaN : undefined);
  new NumberTable(member, { ...layout, readCell }, (values) => {
    for (let index = 0; index < values.length; index += 2)
      if (Number.isFinite(values[index]! + values[index + 1]!))
        intervalsByTimeS.set(offsetS + values[index]!, values[index + 1]!);
  });
  const timesS = Float64Array.from(intervalsByTimeS.keys()).sort();
  const values = Float32Array.from(timesS, (timeS) => intervalsByTimeS.get(timeS)!);
  return { stream: E4_SIGNALS.IBI.stream, chunk: { timesS, values } };
}

/** Opens the CSV files of one E4 session. `name` is their directory or archive, for error messages. */
export function openE4Files(name: string, files: readonly ByteSource[]): RecordingFile {
  const members = new Map<string, ByteSource>();
  for (const file of files.filter((candidate) => isE4Member(candidate.name))) {
    const signal = MEMBER_NAME.exec(file.name)![1]!.toUpperCase();
    if (members.has(signal)) throw new UserError(`${name} holds more than one ${signal}.csv. ${SUGGESTED_ACTION}`);
    members.set(signal, { ...file, name: `${file.name} in ${name}` });
  }
  const storedTracks = [...E4_SAMPLED_SIGNALS, E4_SIGNALS.HR].flatMap((signal) => {
    const member = members.get(signal.stream.name);
    return member ? readTrack(signal, member) : [];
  });
  if (storedTracks.every(({ sampleCount }) => sampleCount === 0))
    throw new UserError(`${name} has no BVP.csv, EDA.csv, TEMP.csv or ACC.csv with samples. Choose an E4 export.`);
  const startS = Math.min(...storedTracks.map((track) => track.startS));
  // Heart rate is a moving average, so its halves differ near the concatenation point.
  const measuredTracks = storedTracks.filter(({ stream }) => stream.name !== E4_SIGNALS.HR.stream.name);
  const hasDuplicate =
    measuredTracks.length > 1 &&
    measuredTracks.every(isDuplicated) &&
    new Set(storedTracks[0]!.read(0, MIN_DUPLICATE_SAMPLE_COUNT)).size > 1;
  const intervals = members.get('IBI') ?? EMPTY_SOURCE;
  const tags = members.get('TAGS') ?? EMPTY_SOURCE;
  const tagLines = new TextDecoder().decode(tags.read(0, MAX_TAGS_BYTES)).split(/[\r\n]+/);
  const pressesS = new Set(tagLines.map((line) => parseUnixTime(line) - startS));
  return {
    startedAt: formatIsoTime(startS),
    tracks: storedTracks.map((track) => {
      return {
        ...track,
        startS: track.startS - startS,
        sampleCount: Math.floor(track.sampleCount / (hasDuplicate ? 2 : 1)),
      };
    }),
    irregularTracks: [readIntervals(intervals, startS)],
    annotations: [...pressesS].filter(Number.isFinite).map((timeS) => ({ timeS, durationS: 0, text: E4_BUTTON })),
    remarks: hasDuplicate ? ['It holds the same recording twice, and the copy is left out.'] : [],
  };
}

function unzipMembers(source: ByteSource): ByteSource[] {
  try {
    return source.unzip?.(isE4Member, MAX_ARCHIVE_BYTES) ?? [];
  } catch (error) {
    throw new UserError(`${source.name} is not a readable E4 archive: ${getErrorMessage(error)}. ${SUGGESTED_ACTION}`, {
      cause: error,
    });
  }
}

/** The zip of CSV files that Empatica exports for one E4 session. */
export const e4ArchiveFormat: RecordingFormat = {
  id: 'e4',
  extensions: ['.zip'],
  open: (source) => openE4Files(source.name, unzipMembers(source)),
};
