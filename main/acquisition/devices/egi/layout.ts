import { z } from 'zod';
import type { StreamInfo } from '#core/signal/stream.ts';
import { EGI_RATES_HZ } from '#core/codecs/egi.ts';
import { createPortField } from '#main/acquisition/transports/tcp.ts';

export const settingsSchema = z.object({
  host: z.string().min(1).default('10.10.10.51').meta({ title: 'Amp Server address' }),
  amplifier: z.int().min(0).max(15).default(0).meta({ title: 'Amplifier number' }),
  commandPort: createPortField(9877, 'Command port'),
  dataPort: createPortField(9879, 'Data port'),
  control: z
    .enum(['join it, or start it if idle', 'only join it', 'restart it'])
    .default('join it, or start it if idle')
    .meta({
      title: 'Amplifier',
      description: 'Joining leaves Net Station undisturbed, and takes the rate that is running.',
    }),
  rateHz: z.literal(EGI_RATES_HZ).default(500).meta({ title: 'Rate to start it at (Hz)' }),
  model: z.enum(['as reported', 'NA300', 'NA400', 'NA410']).default('as reported').meta({ title: 'Model' }),
  filter: z.enum(['decimated', 'native']).default('decimated').meta({
    title: 'Mode at 500 and 1000 Hz',
    description:
      'The decimating filter delays the EEG, which is corrected. When joining, choose what Net Station uses.',
  }),
});
export type EgiSettings = z.output<typeof settingsSchema>;

export function createEgiStream(channelCount: number, rateHz: number): StreamInfo {
  const channels = Array.from({ length: channelCount }, (_, index) => ({
    label: `E${index + 1}`,
    unit: 'µV',
    role: 'eeg' as const,
  }));
  return { device: 'Net Amps', name: 'EEG', rateHz, format: 'float32', channels, site: 'head', jitterS: 0 };
}
