/** An undefined metric (NaN) arrives as null in JSON, and is shown as a dash. */
export const formatScore = (fraction: number | null | undefined): string =>
  typeof fraction === 'number' && Number.isFinite(fraction) ? `${(100 * fraction).toFixed(1)}%` : '–';

export function formatMilliseconds(milliseconds: number | undefined): string {
  if (milliseconds === undefined) return '–';
  const [unitMs, unit] = milliseconds >= 1000 ? [1000, 's'] : milliseconds >= 1 ? [1, 'ms'] : [0.001, 'µs'];
  return `${Number((milliseconds / unitMs).toPrecision(2))} ${unit}`;
}

export const formatIdentifier = (id: string): string => id.replaceAll('-', ' ');
