import { SIGNAL_TYPES } from '#core/signal/signal-types.ts';

const TRANSLITERATIONS: Record<string, string> = {
  µ: 'u',
  μ: 'u',
  '°': 'deg',
  ß: 'ss',
  ø: 'o',
  Ø: 'O',
  æ: 'ae',
  ł: 'l',
  Ł: 'L',
  Ω: 'Ohm',
};

/** Printable ASCII: accents are dropped, and a letter of another script becomes its code point, as in `u7814`. */
export function toAscii(text: string): string {
  return text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(
      /[^ -~]/gu,
      (character) =>
        TRANSLITERATIONS[character] ?? (/\p{L}/u.test(character) ? `u${character.codePointAt(0)!.toString(16)}` : ' '),
    );
}

/** Appends a number to any name that duplicates an earlier or reserved one, ignoring case, within `maxLength`. */
export function deduplicateNames(
  names: readonly string[],
  {
    separator = '-',
    maxLength = Infinity,
    reserved = [],
  }: { separator?: string; maxLength?: number; reserved?: readonly string[] } = {},
): string[] {
  const usedNames = new Set(reserved.map((name) => name.toLowerCase()));
  return names.map((requestedName) => {
    let name = requestedName.slice(0, maxLength).trim();
    for (let copyNumber = 2; usedNames.has(name.toLowerCase()); copyNumber++) {
      const suffix = `${separator}${copyNumber}`;
      name = requestedName.slice(0, maxLength - suffix.length) + suffix;
    }
    usedNames.add(name.toLowerCase());
    return name;
  });
}

/** Reduces an untrusted title to characters that are safe in a file name. */
export function toFileStem(title: string): string {
  const stem = title
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '')
    .slice(0, 60);
  // Windows reserves these names for devices.
  return /^(|con|prn|aux|nul|com\d|lpt\d)$/.test(stem) ? `stream${stem && '-'}${stem}` : stem;
}

/** Normalises the spelling of voltage units. EEG without a unit is in µV, by LSL convention. */
export function getStandardUnit({ unit, role }: { unit: string; role: string }): string {
  if (unit === '' && role !== 'eeg') return unit;
  const voltage = SIGNAL_TYPES.eeg.unit;
  if (voltage.spellings.test(unit)) return voltage.name;
  return voltage.conversions.find(({ spellings }) => spellings.test(unit))?.unit ?? unit;
}
