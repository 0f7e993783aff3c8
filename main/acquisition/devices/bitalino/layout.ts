import { z } from 'zod';
import type { Role, StreamInfo } from '#core/signal/stream.ts';
import { BITALINO_TRANSFERS, IDENTITY_TRANSFER, type TransferFunction } from '#core/codecs/plux.ts';
import { serialAddressFields } from '#main/acquisition/transports/serial.ts';

const SENSOR_ROLES = {
  off: 'other',
  EMG: 'emg',
  ECG: 'ecg',
  EDA: 'eda',
  EEG: 'eeg',
  ACC: 'acceleration',
  raw: 'other',
} as const satisfies Record<string, Role>;
const sensorNames = Object.keys(SENSOR_ROLES) as (keyof typeof SENSOR_ROLES)[];
const PORTS = ['A1', 'A2', 'A3', 'A4', 'A5', 'A6'] as const;

export const settingsSchema = z.object({
  ...serialAddressFields,
  rateHz: z.literal([10, 100, 1000]).default(1000).meta({ title: 'Rate (Hz)' }),
  A1: z.enum(sensorNames).default('EMG').meta({ title: 'Sensor on A1' }),
  A2: z.enum(sensorNames).default('ECG').meta({ title: 'Sensor on A2' }),
  A3: z.enum(sensorNames).default('EDA').meta({ title: 'Sensor on A3' }),
  A4: z.enum(sensorNames).default('off').meta({ title: 'Sensor on A4' }),
  A5: z.enum(sensorNames).default('off').meta({ title: 'Sensor on A5' }),
  A6: z.enum(sensorNames).default('off').meta({ title: 'Sensor on A6' }),
});
export type BitalinoSettings = z.output<typeof settingsSchema>;

export interface BitalinoLayout {
  /** Zero-based port indexes, in transmission order. */
  ports: number[];
  transfers: TransferFunction[];
  /** One channel per sensor, followed by a bit mask of the digital inputs. */
  stream: StreamInfo;
}

export function createBitalinoLayout(settings: Omit<BitalinoSettings, 'path'>): BitalinoLayout {
  const ports = [...PORTS.keys()].filter((port) => settings[PORTS[port]!] !== 'off');
  const sensors = ports.map((port) => {
    const sensor = settings[PORTS[port]!];
    const transfer = BITALINO_TRANSFERS[SENSOR_ROLES[sensor]] ?? IDENTITY_TRANSFER;
    return {
      transfer,
      channel: { label: `${sensor} ${PORTS[port]!}`, unit: transfer.unit, role: SENSOR_ROLES[sensor] },
    };
  });
  const channels = [...sensors.map(({ channel }) => channel), { label: 'Digital', unit: '', role: 'marker' as const }];
  return {
    ports,
    transfers: sensors.map(({ transfer }) => transfer),
    stream: {
      device: 'BITalino',
      name: 'BITalino',
      rateHz: settings.rateHz,
      format: 'float32',
      channels,
      site: 'unknown',
      jitterS: 0,
    },
  };
}

export const DEFAULT_SETTINGS = settingsSchema.omit({ path: true }).parse({});
