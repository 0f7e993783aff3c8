import { locateSites } from '#core/signal/eeg/montage.ts';
import type { Channel } from '#core/signal/stream.ts';

// Projected flat from the montages of MNE-Python, copyright 2011-2025 its authors (BSD: electrodes.LICENSE.txt).
// Each electrode is a (right, forward) pair relative to the vertex. The maximum radius is 100, and overlapping
// positions are moved apart.

/** E1 to E128, then Cz. */
// prettier-ignore
const HYDROCEL = [
  59, 56, 45, 55, 28, 56, 19, 47, 10, 39, 0, 29, -12, 14, 37, 68, 21, 66, 12, 58, 0, 46, -10, 39, -18, 25, 12, 75, 0,
  71, 0, 59, 0, 84, -12, 58, -19, 47, -27, 34, -12, 75, -21, 66, -28, 56, -33, 45, -37, 68, -45, 55, -45, 42, -42, 30,
  -35, 19, -29, 6, -17, -6, -59, 56, -62, 39, -57, 24, -49, 11, -41, 1, -29, -12, -75, 40, -76, 8, -62, 0, -51, -6,
  -41, -15, -85, 30, -86, 15, -73, -19, -61, -18, -50, -24, -96, 35, -96, 5, -63, -37, -50, -37, -39, -31, -27, -28,
  -15, -25, 0, -19, -87, -36, -74, -42, -51, -50, -38, -48, -27, -42, -16, -37, 0, -42, -73, -59, -56, -61, -39, -60,
  -26, -55, -12, -49, -47, -79, -35, -74, -22, -67, -11, -61, 0, -55, -23, -87, -11, -81, 0, -70, 11, -61, 12, -49,
  16, -37, 15, -25, 17, -6, 0, -90, 11, -81, 22, -67, 26, -55, 27, -42, 27, -28, 29, -12, 23, -87, 35, -74, 39, -60,
  38, -48, 39, -31, 41, -15, 47, -79, 56, -61, 51, -50, 50, -37, 50, -24, 73, -59, 74, -42, 63, -37, 61, -18, 51, -6,
  41, 1, 29, 6, 12, 14, 87, -36, 73, -19, 62, 0, 49, 11, 35, 19, 18, 25, 96, 5, 86, 15, 76, 8, 57, 24, 42, 30, 27, 34,
  96, 35, 85, 30, 75, 40, 62, 39, 45, 42, 33, 45, 72, 52, 47, 82, -47, 82, -72, 52, 0, 0,
];

/** A1 to A32, and so on to D32. */
// prettier-ignore
const BIOSEMI = [
  0, 0, 0, -10, 0, -20, 0, -30, -15, -37, -28, -28, -35, -35, -35, -49, -41, -57, -47, -65, -53, -73, -59, -81, -31,
  -95, -28, -86, -25, -76, -22, -67, -19, -57, -19, -46, 0, -40, 0, -50, 0, -60, 0, -70, 0, -80, 0, -90, 0, -100, 31,
  -95, 28, -86, 25, -76, 22, -67, 19, -57, 19, -46, 15, -37, 10, -3, 14, -14, 28, -28, 35, -35, 35, -49, 41, -57, 47,
  -65, 53, -73, 59, -81, 73, -53, 65, -47, 57, -41, 49, -35, 76, -25, 67, -22, 57, -19, 46, -19, 37, -15, 26, -15, 20,
  0, 30, 0, 40, 0, 50, 0, 60, 0, 70, 0, 80, 0, 76, 25, 67, 22, 57, 19, 46, 19, 37, 15, 26, 15, 6, 8, 14, 14, 28, 28,
  35, 35, 49, 35, 57, 41, 65, 47, 47, 65, 41, 57, 35, 49, 15, 26, 15, 37, 19, 46, 19, 57, 22, 67, 25, 76, 0, 80, 0,
  70, 0, 60, 0, 50, 0, 40, 0, 30, 0, 20, -15, 26, -15, 37, -19, 46, -19, 57, -22, 67, -25, 76, -47, 65, -41, 57, -35,
  49, -6, 8, -14, 14, -28, 28, -35, 35, -49, 35, -57, 41, -65, 47, -76, 25, -67, 22, -57, 19, -46, 19, -37, 15, -26,
  15, -20, 0, -10, -3, -14, -14, -26, -15, -30, 0, -40, 0, -50, 0, -60, 0, -70, 0, -80, 0, -76, -25, -67, -22, -57,
  -19, -46, -19, -37, -15, -49, -35, -57, -41, -65, -47, -73, -53,
];

/** In the order of `SITES`, on the rings of the 10-20 system. */
// prettier-ignore
const TEN_TWENTY = [
  -25, 76, -65, 47, -33, 41, -80, 0, -40, 0, -65, -47, -33, -41, -25, -76,
  25, 76, 65, 47, 33, 41, 80, 0, 40, 0, 65, -47, 33, -41, 25, -76,
  0, 40, 0, 0, 0, -40,
];

export type Position = [right: number, forward: number];

function getPosition(pairs: readonly number[], index: number): Position | undefined {
  return index >= 0 && 2 * index < pairs.length ? [pairs[2 * index]!, pairs[2 * index + 1]!] : undefined;
}

/** Returns each channel's scalp position, if known. Cap layouts take precedence: BioSemi's C3 is not the 10-20 C3. */
export function locateElectrodes(channels: readonly Channel[]): (Position | undefined)[] {
  const labels = channels.map(({ label }) => label.toUpperCase().replace(/^(CZ|VREF)$/, 'E129'));
  if (labels.includes('E128') && !labels.includes('E130'))
    return labels.map((label) => getPosition(HYDROCEL, Number(/^E(\d+)$/.exec(label)?.[1]) - 1));
  if (labels.includes('D32') && !labels.includes('E32')) {
    return labels.map((label) => {
      const [, bank = '', number] = /^([A-D])(\d+)$/.exec(label) ?? [];
      return getPosition(BIOSEMI, 32 * 'ABCD'.indexOf(bank) + Number(number) - 1);
    });
  }
  const sites = locateSites(channels) ?? [];
  return channels.map((_, channel) => getPosition(TEN_TWENTY, sites.indexOf(channel)));
}
