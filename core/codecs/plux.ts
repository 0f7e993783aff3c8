import type { Role } from '#core/signal/stream.ts';

/** A sensor's transfer function from ADC counts to its physical unit, with the inverse for emulators. */
export interface TransferFunction {
  unit: string;
  fromCount(count: number): number;
  toCount(value: number): number;
}

function createLinearTransfer(unit: string, zeroCount: number, unitsPerCount: number): TransferFunction {
  return {
    unit,
    fromCount: (count) => (count - zeroCount) * unitsPerCount,
    toCount: (value) => Math.round(value / unitsPerCount + zeroCount),
  };
}

/** Steinhart–Hart coefficients. */
const A = 1.12764514e-3;
const B = 2.34282709e-4;
const C = 8.77303013e-8;
const ZERO_CELSIUS_K = 273.15;
const MAX_COUNT = 65535;

/** The Steinhart–Hart equation for a thermistor in a 10 kΩ divider. */
const thermistor: TransferFunction = {
  unit: '°C',
  fromCount(count) {
    const logOhms = Math.log((1e4 * count) / (MAX_COUNT - count));
    return Number.isFinite(logOhms) ? 1 / (A + B * logOhms + C * logOhms ** 3) - ZERO_CELSIUS_K : NaN;
  },
  toCount(celsius) {
    const half = (A - 1 / (celsius + ZERO_CELSIUS_K)) / (2 * C);
    const root = Math.sqrt((B / (3 * C)) ** 3 + half ** 2);
    const ohms = Math.exp(Math.cbrt(root - half) - Math.cbrt(root + half));
    return Math.round((MAX_COUNT * ohms) / (1e4 + ohms));
  },
};

/** For 16-bit counts, as published with WESAD. PLUX's own ECG formula gives values 1.9% smaller. */
export const RESPIBAN_TRANSFERS: Partial<Record<Role, TransferFunction>> = {
  ecg: createLinearTransfer('mV', 32768, 3 / 65536),
  emg: createLinearTransfer('mV', 32768, 3 / 65536),
  eda: createLinearTransfer('µS', 0, 3 / 0.12 / 65536),
  eeg: createLinearTransfer('µV', 32768, 3 / 0.04199 / 65536),
  respiration: createLinearTransfer('%', 32768, 100 / 65536),
  acceleration: createLinearTransfer('g', 33000, 2 / 10000),
  temperature: thermistor,
};

/** For 10-bit counts of a BITalino (r)evolution. */
export const BITALINO_TRANSFERS: Partial<Record<Role, TransferFunction>> = {
  ecg: createLinearTransfer('mV', 512, 3.3 / 1.1 / 1024),
  emg: createLinearTransfer('mV', 512, 3.3 / 1.009 / 1024),
  eda: createLinearTransfer('µS', 0, 3.3 / 0.132 / 1024),
  eeg: createLinearTransfer('µV', 512, 3.3 / 0.04 / 1024),
  acceleration: createLinearTransfer('g', 504, 2 / 208),
};

/** Whether OpenSignals gives this unit to unconverted counts. */
export const isCountUnit = (unit: string): boolean => /^(raw|adc|counts?|bits?)$/i.test(unit);

export const isPhysicalUnit = (unit: string): boolean => /^([µm]?[VS]|%|g|m\/s(\^?2|²)|[°º]?C)$/i.test(unit);

export const IDENTITY_TRANSFER = createLinearTransfer('count', 0, 1);

/** Returns the transfer function for a PLUX device that samples with a resolution of `bits`. */
export function createPluxTransfer(device: string, role: Role, bits: number): TransferFunction {
  const isBitalino = device.startsWith('bitalino');
  const transfer = (isBitalino ? BITALINO_TRANSFERS : RESPIBAN_TRANSFERS)[role];
  const nativeBits = isBitalino ? 10 : 16;
  if (!transfer) return IDENTITY_TRANSFER;
  const scale = 2 ** (nativeBits - bits);
  return {
    unit: transfer.unit,
    fromCount: (count) => transfer.fromCount(count * scale),
    toCount: (value) => Math.round(transfer.toCount(value) / scale),
  };
}
