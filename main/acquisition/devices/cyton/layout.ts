import { z } from 'zod';
import type { StreamInfo } from '#core/signal/stream.ts';
import { CYTON_PACKET_RATE_HZ } from '#core/codecs/cyton.ts';
import { serialAddressFields } from '#main/acquisition/transports/serial.ts';

export const settingsSchema = z.object({
  ...serialAddressFields,
  hasDaisy: z.boolean().default(false).meta({ title: 'Daisy attached (16 channels at 125 Hz)' }),
  labels: z
    .string()
    .default('')
    .meta({ title: 'Electrode sites', description: 'In channel order, such as Fp1, Fp2, C3, C4.' }),
});
export type CytonSettings = z.output<typeof settingsSchema>;

/** The EEG channels, followed by three channels with the latest accelerometer reading. */
export function createCytonStream(hasDaisy: boolean, labels = ''): StreamInfo {
  const customLabels = labels.split(/[,;]/).map((label) => label.trim());
  const electrodes = Array.from({ length: hasDaisy ? 16 : 8 }, (_, index) => {
    return { label: customLabels[index] || `EEG ${index + 1}`, unit: 'µV', role: 'eeg' as const };
  });
  const axes = ['X', 'Y', 'Z'].map((axis) => ({ label: `ACC ${axis}`, unit: 'g', role: 'acceleration' as const }));
  const rateHz = CYTON_PACKET_RATE_HZ / (hasDaisy ? 2 : 1);
  return {
    device: 'Cyton',
    name: 'EEG',
    rateHz,
    format: 'float32',
    channels: [...electrodes, ...axes],
    site: 'head',
    jitterS: 0,
  };
}
