export interface DeviceStatus {
  id: number;
  name: string;
  state: 'connecting' | 'live' | 'silent' | 'failed';
  /** The error and a suggested action, or an empty string. */
  message: string;
  streams: { id: number; recordedSamples: number; lostSamples: number }[];
}
