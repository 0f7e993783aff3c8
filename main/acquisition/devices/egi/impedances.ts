import type { Impedances } from '#core/events/import-events.ts';
import { computeAmplitude, clampKiloohms } from '#core/codecs/impedance.ts';
import type { CountedStream } from '#main/acquisition/transports/counted-stream.ts';

export type SendEgiRequest = (name: string, value?: number, channel?: number) => Promise<string>;

export const DRIVE_HZ = 20;
export const REFERENCE_KILOOHMS = 10;
/** Channels are measured in this many interleaved groups, while the remaining electrodes carry the drive signal. */
const CHANNEL_GROUP_COUNT = 5;
const SETTLE_S = 0.6;
const MEASURE_S = 0.4;
const SETUP_COMMANDS = {
  TurnAll10KOhms: 0,
  TurnAllDriveSignals: 1,
  SetSubjectGround: 0,
  SetCurrentSource: 0,
  SetCalibrationSignalFreq: DRIVE_HZ,
  SetWaveShape: 0,
  SetBufferedReference: 0,
  SetOscillatorGate: 1,
  SetReference10KOhms: 0,
  SetReferenceDriveSignal: 0,
  SetDrivenCommon: 0,
  SetCalibrationSignalAmplitude: 4095,
};

/**
 * Each electrode forms a voltage divider with `REFERENCE_KILOOHMS`. Its driven amplitude is the zero-impedance
 * reference.
 */
export async function measureImpedances(
  sendRequest: SendEgiRequest,
  eeg: CountedStream,
): Promise<Impedances['kiloohms']> {
  const { channels, rateHz } = eeg.stream;
  const measureAmplitudes = async (): Promise<number[]> => {
    const values = await eeg.capture(SETTLE_S, MEASURE_S);
    return channels.map((_, channel) => computeAmplitude(values, channels.length, channel, DRIVE_HZ / rateHz));
  };
  const kiloohms: number[] = [];
  try {
    for (const [name, value] of Object.entries(SETUP_COMMANDS)) await sendRequest(name, value);
    const drivenAmplitudes = await measureAmplitudes();
    for (let groupIndex = 0; groupIndex < CHANNEL_GROUP_COUNT; groupIndex++) {
      const groupChannels = [...channels.keys()].filter((channel) => channel % CHANNEL_GROUP_COUNT === groupIndex);
      for (const channel of groupChannels) {
        await sendRequest('TurnChannelDriveSignals', 0, channel);
        await sendRequest('TurnChannel10KOhms', 1, channel);
      }
      const dividedAmplitudes = await measureAmplitudes();
      for (const channel of groupChannels)
        kiloohms[channel] = REFERENCE_KILOOHMS * (drivenAmplitudes[channel]! / dividedAmplitudes[channel]! - 1);
      await sendRequest('TurnAllDriveSignals', 1);
      await sendRequest('TurnAll10KOhms', 0);
    }
  } finally {
    await sendRequest('DefaultAcquisitionState');
  }
  return Object.fromEntries(channels.map(({ label }, channel) => [label, clampKiloohms(kiloohms[channel]!)]));
}
