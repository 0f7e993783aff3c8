import { computeBandPower, computePeriodogram } from '#core/signal/dsp/fft.ts';
import { downsampleByMean } from '#core/signal/dsp/resample.ts';
import { computeMean, computeMedian } from '#core/base/statistics.ts';

/** In descending order of severity. */
export const EEG_FAULTS = ['flat', 'clipped', 'bridged', 'noisy', 'mains'] as const;
export type EegFault = (typeof EEG_FAULTS)[number];

export interface ElectrodeCheck {
  label: string;
  fault: EegFault | undefined;
  /** Root mean square from 2 to 40 Hz, and at the mains frequency. */
  microvolts: number;
  mainsMicrovolts: number;
  bridgedTo: string[];
  /** Power spectral density in dB re 1 µV²/Hz, in 1 Hz steps from 1 Hz. */
  spectrumDb: number[];
}

const ANALYSIS_RATE_HZ = 512;
const MAX_DISPLAY_HZ = 70;
const FLAT_MICROVOLTS = 0.3;
/** A constant signal beyond this magnitude indicates amplifier saturation. */
const RAILED_MICROVOLTS = 1000;
const CLIPPED_FRACTION = 0.05;
const ALWAYS_NOISY_MICROVOLTS = 100;
const NEVER_NOISY_MICROVOLTS = 20;
const NOISY_TIMES_MEDIAN = 4;
const MIN_MAINS_MICROVOLTS = 10;
/** Differencing at this lag removes drift, and mains interference at both 50 and 60 Hz. */
const BRIDGE_LAG_S = 0.1;
const BRIDGED_SQUARED_MICROVOLTS = 3;
const BRIDGED_FRACTION = 0.02;

function detectFlatOrClipped(raw: Float64Array, microvolts: number): EegFault | undefined {
  let low = Infinity;
  let high = -Infinity;
  let extremeCount = 0;
  for (const value of raw) {
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  if (!(microvolts >= FLAT_MICROVOLTS)) return low === high && Math.abs(high) > RAILED_MICROVOLTS ? 'clipped' : 'flat';
  for (const value of raw) extremeCount += Number(value === low || value === high);
  return extremeCount > CLIPPED_FRACTION * raw.length ? 'clipped' : undefined;
}

/** Detects gel bridges: pairs of electrodes whose difference has near-zero variance. */
function findBridges(signals: readonly (Float64Array | undefined)[], rateHz: number): number[][] {
  const lag = Math.max(1, Math.round(BRIDGE_LAG_S * rateHz));
  const changes = signals.map((signal) => signal?.subarray(lag).map((value, index) => value - signal[index]!));
  const bridges = signals.map((): number[] => []);
  changes.forEach((firstChanges, first) => {
    if (!firstChanges) return;
    const variance = computeMean(firstChanges.map((change) => change ** 2)) / 2;
    const limit = 2 * firstChanges.length * Math.min(BRIDGED_SQUARED_MICROVOLTS, BRIDGED_FRACTION * variance);
    for (let second = first + 1; second < changes.length; second++) {
      const secondChanges = changes[second];
      let sum = secondChanges ? 0 : Infinity;
      for (let index = 0; index < firstChanges.length && sum < limit; index++)
        sum += (firstChanges[index]! - secondChanges![index]!) ** 2;
      if (sum >= limit) continue;
      bridges[first]!.push(second);
      bridges[second]!.push(first);
    }
  });
  return bridges;
}

/** Checks a few seconds of each electrode. `signals` are in microvolts. */
export function checkEeg(
  labels: readonly string[],
  signals: readonly Float64Array[],
  sourceRateHz: number,
): ElectrodeCheck[] {
  const decimation = Math.max(1, Math.floor(sourceRateHz / ANALYSIS_RATE_HZ));
  const rateHz = sourceRateHz / decimation;
  const decimated = signals.map((signal) => {
    const length = Math.floor(signal.length / decimation);
    return downsampleByMean(signal.subarray(0, length * decimation), length);
  });
  const checks = decimated.map((signal, channel): ElectrodeCheck => {
    const spectrum = computePeriodogram(signal, rateHz);
    const computePowerAround = (centreHz: number, radiusHz: number): number =>
      computeBandPower(spectrum, centreHz - radiusHz, centreHz + radiusHz).power || 0;
    const microvolts = Math.sqrt(computeBandPower(spectrum, 2, 40).power || 0);
    return {
      label: labels[channel]!,
      fault: detectFlatOrClipped(signals[channel]!, microvolts),
      microvolts,
      mainsMicrovolts: Math.sqrt(Math.max(computePowerAround(50, 1.5), computePowerAround(60, 1.5))),
      bridgedTo: [],
      spectrumDb: Array.from(
        { length: Math.min(MAX_DISPLAY_HZ, Math.ceil(rateHz / 2) - 1) },
        (_, index) => Math.round(100 * Math.log10(Math.max(1e-4, computePowerAround(index + 1, 0.5)))) / 10,
      ),
    };
  });
  const medianMicrovolts = computeMedian(checks.filter(({ fault }) => !fault).map(({ microvolts }) => microvolts));
  const noisyMicrovolts = Math.min(
    ALWAYS_NOISY_MICROVOLTS,
    Math.max(NEVER_NOISY_MICROVOLTS, NOISY_TIMES_MEDIAN * medianMicrovolts),
  );
  const bridges = findBridges(
    decimated.map((signal, channel) => (checks[channel]!.fault ? undefined : signal)),
    rateHz,
  );
  checks.forEach((check, channel) => {
    check.bridgedTo = bridges[channel]!.map((bridgedChannel) => labels[bridgedChannel]!);
    if (check.bridgedTo.length > 0) check.fault ??= 'bridged';
    if (check.microvolts > noisyMicrovolts) check.fault ??= 'noisy';
    if (check.mainsMicrovolts > Math.max(MIN_MAINS_MICROVOLTS, check.microvolts)) check.fault ??= 'mains';
  });
  return checks;
}

export function compareBySeverity(left: ElectrodeCheck, right: ElectrodeCheck): number {
  const getRank = ({ fault }: ElectrodeCheck): number => (fault ? EEG_FAULTS.indexOf(fault) : EEG_FAULTS.length);
  return (
    getRank(left) - getRank(right) || right.microvolts + right.mainsMicrovolts - left.microvolts - left.mainsMicrovolts
  );
}
