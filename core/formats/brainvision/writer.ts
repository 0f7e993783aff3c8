import type { StreamInfo } from '#core/signal/stream.ts';
import { getStandardUnit } from '#core/formats/unique-names.ts';
import type { RowMarker } from '#core/formats/sample-grid.ts';

/** A marker this close after a sample belongs to that sample. */
const ROW_TOLERANCE = 1e-3;

const escapeField = (text: string): string => text.replace(/[\r\n]+/g, ' ').replaceAll(',', '\\1');
const joinLines = (...parts: string[]): string => `${parts.join('\r\n')}\r\n`;

/** `stem` is the common base name of the header, marker and data files. */
export function formatBrainVisionHeader(stem: string, { channels, rateHz }: StreamInfo): string {
  return joinLines(
    'Brain Vision Data Exchange Header File Version 1.0',
    '',
    '[Common Infos]',
    'Codepage=UTF-8',
    `DataFile=${stem}.eeg`,
    `MarkerFile=${stem}.vmrk`,
    'DataFormat=BINARY',
    'DataOrientation=MULTIPLEXED',
    `NumberOfChannels=${channels.length}`,
    `SamplingInterval=${1e6 / rateHz}`,
    '',
    '[Binary Infos]',
    'BinaryFormat=IEEE_FLOAT_32',
    '',
    '[Channel Infos]',
    // An empty unit would be read as µV.
    ...channels.map(
      (channel, index) =>
        `Ch${index + 1}=${escapeField(channel.label)},,1,${escapeField(getStandardUnit(channel)) || 'n/a'}`,
    ),
  );
}

/** Each marker is assigned to the first sample at or after its time. "New Segment" is omitted, as it holds a date. */
export function formatBrainVisionMarkers(stem: string, markers: readonly RowMarker[], rowCount: number): string {
  const entries = markers.map(({ text, isBad, startRow, endRow }, index) => {
    const first = Math.min(rowCount - 1, Math.ceil(startRow - ROW_TOLERANCE));
    const length = Math.max(1, Math.ceil(endRow - ROW_TOLERANCE) - first);
    return `Mk${index + 1}=${isBad ? 'Bad Interval' : 'Comment'},${escapeField(text)},${first + 1},${length},0`;
  });
  return joinLines(
    'Brain Vision Data Exchange Marker File Version 1.0',
    '',
    '[Common Infos]',
    'Codepage=UTF-8',
    `DataFile=${stem}.eeg`,
    '',
    '[Marker Infos]',
    entries.join('\r\n'),
  );
}
