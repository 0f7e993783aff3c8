import { HYDROCEL_CHANNELS } from '#core/signal/eeg/montage.ts';
import type { Stream } from '#core/signal/stream.ts';

export const EEG_STREAM: Stream = {
  id: 2,
  device: 'EEG',
  name: 'EEG',
  rateHz: 500,
  format: 'float32',
  channels: HYDROCEL_CHANNELS,
  site: 'head',
  jitterS: 0,
};
