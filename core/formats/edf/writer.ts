import type { NumericValues, StreamInfo } from '#core/signal/stream.ts';
import { deduplicateNames, getStandardUnit, toAscii } from '#core/formats/unique-names.ts';
import { formatAnnotationText, type RowMarker } from '#core/formats/sample-grid.ts';

const EDF_KINDS = {
  edf: { name: 'EDF', version: '0', sampleBytes: 2 },
  bdf: { name: 'BDF', version: '\xffBIOSEMI', sampleBytes: 3 },
} as const;
export type EdfKind = keyof typeof EDF_KINDS;

/** The specification's limit of 61,440 bytes per record, minus space for annotations. */
const MAX_RECORD_SAMPLE_BYTES = 59_000;
const RECORD_LENGTHS_S = [1, 0.5, 0.25, 0.2, 0.125, 0.1, 0.05, 0.04, 0.02, 0.01, 2, 4, 5, 10, 20];
const MIN_HEADER_NUMBER = -9_999_999;
const MAX_HEADER_NUMBER = 99_999_999;
const MAX_ANNOTATION_LENGTH = 120;
const TIMEKEEPING_BYTES = 24;
const MONTHS = 'JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC'.split(' ');
const utf8 = new TextEncoder();

/** The minimum and maximum finite value of each channel, which the EDF header needs before any sample is written. */
export class ChannelRanges {
  readonly minimums: Float64Array;
  readonly maximums: Float64Array;

  constructor(channelCount: number) {
    this.minimums = new Float64Array(channelCount).fill(Infinity);
    this.maximums = new Float64Array(channelCount).fill(-Infinity);
  }

  readonly add = (values: NumericValues): void => {
    const { minimums, maximums } = this;
    for (let index = 0; index < values.length;) {
      for (let channel = 0; channel < minimums.length; channel++) {
        const value = values[index++]!;
        if (value < minimums[channel]! && value > -Infinity) minimums[channel] = value;
        if (value > maximums[channel]! && value < Infinity) maximums[channel] = value;
      }
    }
  };
}

export interface EdfSignal {
  label: string;
  unit: string;
  /** The factor that converts a stored value to `unit`. */
  gain: number;
  low: number;
  high: number;
  step: number;
  clipped: number;
  /** The number of NaN values. EDF cannot encode NaN, so the previous value is repeated. */
  missing: number;
}

/** Rounds `value` with `round` to fit an eight-character header field. */
function roundToHeaderField(value: number, round: (value: number) => number): number {
  const clamped = Math.min(MAX_HEADER_NUMBER, Math.max(MIN_HEADER_NUMBER, value));
  for (let decimals = 6; ; decimals--) {
    const text = (round(clamped * 10 ** decimals) / 10 ** decimals).toFixed(decimals);
    if (text.length <= 8) return Number(text);
  }
}

function createSignals({ channels }: StreamInfo, { minimums, maximums }: ChannelRanges, kind: EdfKind): EdfSignal[] {
  const { name, sampleBytes } = EDF_KINDS[kind];
  const labels = deduplicateNames(
    channels.map(({ label }) => toAscii(label)),
    { maxLength: 16, reserved: [`${name} Annotations`] },
  );
  return channels.map((channel, index) => {
    // In volts, an EEG's range would lose too much precision in eight characters.
    const gain = channel.role === 'eeg' && getStandardUnit(channel) === 'V' ? 1e6 : 1;
    const isEmpty = minimums[index]! > maximums[index]!;
    const low = Math.min(MAX_HEADER_NUMBER - 1, roundToHeaderField(isEmpty ? 0 : gain * minimums[index]!, Math.floor));
    const top = roundToHeaderField(isEmpty ? 0 : gain * maximums[index]!, Math.ceil);
    const high = top > low ? top : roundToHeaderField(low + 1, Math.ceil);
    const unit = gain === 1 ? toAscii(getStandardUnit(channel)).slice(0, 8) : 'uV';
    return {
      label: labels[index]!,
      unit,
      gain,
      low,
      high,
      step: (high - low) / (256 ** sampleBytes - 1),
      clipped: 0,
      missing: 0,
    };
  });
}

/** A record holds an integer number of samples. If no standard duration fits, the nearest writable one is used. */
function chooseRecordLayout(rateHz: number, rowBytes: number): { rowCount: number; lengthS: number } {
  const maxRowCount = Math.max(1, Math.floor(MAX_RECORD_SAMPLE_BYTES / rowBytes));
  for (const lengthS of RECORD_LENGTHS_S) {
    const rowCount = Math.round(rateHz * lengthS);
    if (rowCount >= 1 && rowCount <= maxRowCount && Math.abs(rowCount - rateHz * lengthS) < 1e-9)
      return { rowCount, lengthS };
  }
  const rowCount = Math.min(maxRowCount, Math.ceil(rateHz));
  return { rowCount, lengthS: roundToHeaderField(rowCount / rateHz, Math.round) };
}

const formatSeconds = (seconds: number): string => seconds.toFixed(6).replace(/\.?0+$/, '');

/** Writes one stream as continuous EDF+ or BDF+. The last record is padded with the last sample and annotated. */
export class EdfWriter {
  readonly signals: EdfSignal[];
  private readonly sampleBytes: number;
  private readonly record: { rowCount: number; lengthS: number };
  private readonly annotations: Uint8Array[];
  private readonly annotationBytes: number;
  private readonly bytes: Uint8Array;
  private readonly levels: Int32Array;
  private row = 0;
  private recordsWritten = 0;
  private annotationsWritten = 0;

  /** `write` must consume the bytes synchronously. `startedAt` is ISO 8601; its date is omitted outside 1985–2084. */
  constructor(
    kind: EdfKind,
    file: {
      stream: StreamInfo;
      rowCount: number;
      ranges: ChannelRanges;
      markers: RowMarker[];
      startedAt: string | null;
    },
    private readonly write: (bytes: Uint8Array) => void,
  ) {
    const { stream, rowCount, ranges, markers, startedAt } = file;
    const { sampleBytes } = EDF_KINDS[kind];
    this.sampleBytes = sampleBytes;
    const rowBytes = sampleBytes * stream.channels.length;
    const record = chooseRecordLayout(stream.rateHz, rowBytes);
    this.record = record;
    const recordCount = Math.ceil(rowCount / record.rowCount);
    const padding = { text: 'padding', isBad: true, startRow: rowCount, endRow: recordCount * record.rowCount };
    this.signals = createSignals(stream, ranges, kind);
    this.levels = new Int32Array(this.signals.length);
    this.annotations = [...markers, ...(padding.endRow > rowCount ? [padding] : [])].map((marker) => {
      const [onset, duration] = [marker.startRow, marker.endRow - marker.startRow].map((count) =>
        formatSeconds((count * record.lengthS) / record.rowCount),
      );
      const text = formatAnnotationText(marker)
        .replace(/\p{Cc}/gu, ' ')
        .slice(0, MAX_ANNOTATION_LENGTH);
      return utf8.encode(`+${onset!}\x15${duration!}\x14${text}\x14\0`);
    });
    // Any record may hold any annotation, so they are distributed, and a burst does not enlarge every record.
    const maxAnnotationBytes = this.annotations.reduce((maximum, { length }) => Math.max(maximum, length), 0);
    const meanAnnotationBytes = this.annotations.reduce((sum, { length }) => sum + length, 0) / recordCount;
    this.annotationBytes =
      sampleBytes * Math.ceil((TIMEKEEPING_BYTES + maxAnnotationBytes + meanAnnotationBytes) / sampleBytes);
    this.bytes = new Uint8Array(record.rowCount * rowBytes + this.annotationBytes);
    write(Uint8Array.from(this.formatHeader(kind, recordCount, startedAt), (character) => character.charCodeAt(0)));
  }

  readonly add = (values: NumericValues): void => {
    const { signals, levels } = this;
    const maxLevel = 256 ** this.sampleBytes - 1;
    for (let index = 0; index < values.length;) {
      for (let channel = 0; channel < signals.length; channel++) {
        const signal = signals[channel]!;
        const level = Math.floor((values[index++]! * signal.gain - signal.low) / signal.step + 0.5);
        if (level >= 0 && level <= maxLevel) levels[channel] = level;
        else if (Number.isNaN(level)) signal.missing++;
        else {
          levels[channel] = level < 0 ? 0 : maxLevel;
          signal.clipped++;
        }
      }
      this.writeRow();
    }
  };

  finish(): void {
    while (this.row > 0) this.writeRow();
  }

  private writeRow(): void {
    const { bytes, levels, sampleBytes, record } = this;
    const half = sampleBytes === 2 ? 0x8000 : 0x800000;
    const stride = record.rowCount * sampleBytes;
    for (let channel = 0, offset = this.row * sampleBytes; channel < levels.length; channel++, offset += stride) {
      const digital = levels[channel]! - half;
      bytes[offset] = digital;
      bytes[offset + 1] = digital >> 8;
      if (sampleBytes === 3) bytes[offset + 2] = digital >> 16;
    }
    this.row++;
    if (this.row < record.rowCount) return;
    const annotationBuffer = bytes.subarray(-this.annotationBytes).fill(0);
    const timekeeping = `+${formatSeconds(this.recordsWritten * record.lengthS)}\x14\x14\0`;
    let offset = utf8.encodeInto(timekeeping, annotationBuffer).written;
    this.recordsWritten++;
    while (this.annotationsWritten < this.annotations.length) {
      const annotation = this.annotations[this.annotationsWritten]!;
      if (offset + annotation.length > annotationBuffer.length) break;
      annotationBuffer.set(annotation, offset);
      offset += annotation.length;
      this.annotationsWritten++;
    }
    this.write(bytes);
    this.row = 0;
  }

  private formatHeader(kind: EdfKind, recordCount: number, startedAt: string | null): string {
    const { name, version, sampleBytes } = EDF_KINDS[kind];
    const half = 256 ** sampleBytes / 2;
    const signals = [
      ...this.signals.map((signal) => ({ ...signal, rowCount: this.record.rowCount })),
      { label: `${name} Annotations`, unit: '', low: -1, high: 1, rowCount: this.annotationBytes / sampleBytes },
    ];
    const [, year = '', month = '', day = '', time = '00:00:00'] =
      /^(\d{4})-(\d\d)-(\d\d)T([\d:]{8})/.exec(startedAt ?? '') ?? [];
    const hasDate = year >= '1985' && year <= '2084';
    const padField = (value: string | number, width: number): string => String(value).padEnd(width);
    const formatColumn = (width: number, getValue: (signal: (typeof signals)[number]) => string | number): string =>
      signals.map((signal) => padField(getValue(signal), width)).join('');
    return [
      padField(version, 8),
      padField('X X X X', 80),
      padField(`Startdate ${hasDate ? `${day}-${MONTHS[Number(month) - 1]!}-${year}` : 'X'} X X Stresslab`, 80),
      hasDate ? `${day}.${month}.${year.slice(2)}` : '01.01.85',
      time.replaceAll(':', '.'),
      padField(256 * (signals.length + 1), 8),
      padField(`${name}+C`, 44),
      padField(recordCount, 8),
      padField(this.record.lengthS, 8),
      padField(signals.length, 4),
      formatColumn(16, ({ label }) => label),
      formatColumn(80, () => ''),
      formatColumn(8, ({ unit }) => unit),
      formatColumn(8, ({ low }) => low),
      formatColumn(8, ({ high }) => high),
      formatColumn(8, () => -half),
      formatColumn(8, () => half - 1),
      formatColumn(80, () => ''),
      formatColumn(8, ({ rowCount }) => rowCount),
      formatColumn(32, () => ''),
    ].join('');
  }
}
