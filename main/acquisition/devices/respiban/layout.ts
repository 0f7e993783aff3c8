import { z } from 'zod';
import { UserError } from '#core/base/errors.ts';
import { inferRole } from '#core/signal/roles.ts';
import type { Role, StreamInfo } from '#core/signal/stream.ts';
import { RESPIBAN_TRANSFERS } from '#core/codecs/plux.ts';

export const valuesField = z
  .enum(['as the stream says', 'raw counts', 'converted units'])
  .default('as the stream says')
  .meta({ title: 'Values', description: 'Raw counts are converted to physical units.' });

export const DEFAULT_SENSORS = ['ECG', 'EDA', 'EMG', 'TEMP', 'XYZ', 'XYZ', 'XYZ', 'RESPIRATION'];

/**
 * The unit of a sensor's stored values if the sender gives none: that of its datasheet's transfer function. Converted
 * respiration can be in % or in V, so it has no default unit.
 */
export function getDefaultUnit(role: Role, isRaw: boolean): string {
  return role === 'respiration' && !isRaw ? '' : (RESPIBAN_TRANSFERS[role]?.unit ?? '');
}

/** The sequence counter, followed by the sensor channels with their OpenSignals labels. */
export function createRespibanStream(
  sensors: readonly string[] = DEFAULT_SENSORS,
  rateHz = 700,
  isRaw = true,
): StreamInfo {
  const channels = ['nSeq', ...sensors.map((sensor, index) => `${sensor}${index}`)].map((label) => {
    const role = inferRole(label);
    return { label, role, unit: getDefaultUnit(role, isRaw) };
  });
  return { device: 'RespiBAN', name: 'RespiBAN', rateHz, format: 'float32', channels, site: 'chest', jitterS: 0 };
}

/** Returns whether the values are raw counts. `setting` overrides the metadata; throws if neither specifies it. */
export function resolveIsRaw(setting: z.output<typeof valuesField>, isRawInMetadata: boolean | undefined): boolean {
  const isRaw = setting === 'as the stream says' ? isRawInMetadata : setting === 'raw counts';
  if (isRaw !== undefined) return isRaw;
  throw new UserError(
    'OpenSignals does not say whether the RespiBAN sends raw counts or converted units, so it is not recorded. ' +
      'Remove it, and add it again with "Values" set. Raw counts are whole numbers up to 65535.',
  );
}

export function validateCount(count: number): number {
  if (Number.isInteger(count) && count >= 0 && count <= 65535) return count;
  throw new UserError(
    `The RespiBAN sent ${count}, which is no raw count, so it is not recorded. Remove it, and add it again with "converted units".`,
  );
}

export const describeConversion = (isRaw: boolean): string =>
  isRaw ? 'from counts, by the WESAD transfer functions' : 'by OpenSignals, in its own units';
