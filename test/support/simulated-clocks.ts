import { XdfEncoder } from '#core/formats/xdf/encoder.ts';
import { XdfReader, type XdfReaderOptions } from '#core/formats/xdf/reader.ts';
import { createSeededRandom } from '#core/base/random.ts';
import type { StreamInfo } from '#core/signal/stream.ts';
import { ArrivalClock } from '#core/time/arrival-clock.ts';

/** Describes a stream whose only channel contains the true station time of each sample. */
export const createTrueTimeStream = (rateHz: number, jitterS: number): StreamInfo => ({
  device: 'Source',
  name: 'Truth',
  rateHz,
  format: 'double64',
  channels: [{ label: 'time', unit: 's', role: 'other' }],
  site: 'unknown',
  jitterS,
});

export function encodeXdf(write: (encoder: XdfEncoder) => void) {
  const chunks: Uint8Array[] = [];
  write(new XdfEncoder((bytes) => chunks.push(bytes), undefined));
  return Buffer.concat(chunks);
}

export function openXdfBytes(bytes: Uint8Array, options: XdfReaderOptions = { evenSpacing: true }) {
  const read = (position: number, length: number) => bytes.subarray(position, position + length);
  return new XdfReader({ name: 'test.xdf', byteLength: bytes.length, read }, options);
}

export interface ClockScenario {
  durationS: number;
  rateHz: number;
  driftPpm: number;
  /** Step in the source clock at half of `durationS`. */
  jumpS?: number;
  /** Intervals whose samples are dropped. */
  losses?: [startS: number, endS: number][];
  burstS?: number;
  seed?: number;
}

const START_S = 1000;
const WANDER_PPM = 1;
const WANDER_PERIOD_S = 3600;
export const FIXED_DELAY_S = 0.005;

/** Generates the bursts of a device whose clock has constant drift plus sinusoidal thermal wander. */
function* generateBursts({ durationS, rateHz, driftPpm, losses = [], burstS = 0.032 }: ClockScenario) {
  const getTrueTimeS = (sample: number) => {
    const deviceTimeS = sample / rateHz;
    const wanderS =
      ((WANDER_PPM * WANDER_PERIOD_S) / (2e6 * Math.PI)) * Math.sin((2 * Math.PI * deviceTimeS) / WANDER_PERIOD_S);
    return START_S + deviceTimeS / (1 + driftPpm / 1e6) + wanderS;
  };
  const burstLength = Math.max(1, Math.round(burstS * rateHz));
  for (let firstIndex = 0; firstIndex < durationS * rateHz; firstIndex += burstLength) {
    const samples = Array.from({ length: burstLength }, (_, index) => firstIndex + index).filter(
      (sample) => !losses.some(([startS, endS]) => sample / rateHz >= startS && sample / rateHz < endS),
    );
    const trueTimesS = Float64Array.from(samples, getTrueTimeS);
    if (samples.length > 0) yield { samples, truthsS: trueTimesS, isLate: firstIndex >= (durationS * rateHz) / 2 };
  }
}

/**
 * Simulates an amplifier behind an LSL sender. Burst timestamps have 2 ms of jitter. The clock offset is measured
 * every 2 s with 0.1 ms of noise, and 2% of the measurements have an additional error of up to 10 ms.
 */
export function recordLslSource(scenario: ClockScenario) {
  const random = createSeededRandom(scenario.seed ?? 1);
  return encodeXdf((encoder) => {
    encoder.addStream(2, createTrueTimeStream(scenario.rateHz, 0.25));
    let probeS = START_S;
    for (const { samples, truthsS: trueTimesS, isLate: isAfterJump } of generateBursts(scenario)) {
      const toSenderTimeS = (trueS: number) =>
        50_000 + trueS * (1 - scenario.driftPpm / 1e6) + (isAfterJump ? (scenario.jumpS ?? 0) : 0);
      for (; probeS <= trueTimesS[0]!; probeS += 2) {
        const noiseS = 1e-4 * random.nextNormal() + (random.nextUniform() < 0.02 ? 0.01 * random.nextUniform() : 0);
        encoder.addClockOffset(2, {
          sourceTimeS: toSenderTimeS(probeS),
          offsetS: probeS - toSenderTimeS(probeS) + noiseS,
        });
      }
      const timestampS = toSenderTimeS(trueTimesS.at(-1)!) + 0.002 * random.nextNormal();
      const timesS = Float64Array.from(samples, (sample) => timestampS - (samples.at(-1)! - sample) / scenario.rateHz);
      encoder.addSamples(2, { timesS, values: trueTimesS });
    }
  });
}

/**
 * Simulates a device that has only a sample counter. Each burst is delayed by `FIXED_DELAY_S`, up to 16 ms of USB
 * latency and a random scheduling delay; 0.5% of the bursts are delayed by up to a further 0.5 s.
 */
export function recordCounterSource(scenario: ClockScenario) {
  const random = createSeededRandom(scenario.seed ?? 1);
  const clock = new ArrivalClock();
  return encodeXdf((encoder) => {
    encoder.addStream(2, createTrueTimeStream(scenario.rateHz, 0));
    let arrivalS = 0;
    for (const { samples, truthsS: trueTimesS, isLate: isAfterJump } of generateBursts(scenario)) {
      const timesS = Float64Array.from(
        samples,
        (sample) => sample / scenario.rateHz + (isAfterJump ? (scenario.jumpS ?? 0) : 0),
      );
      const delayS =
        0.016 * random.nextUniform() -
        2e-4 * Math.log(1 - random.nextUniform()) +
        (random.nextUniform() < 0.005 ? random.nextUniform() / 2 : 0);
      arrivalS = Math.max(arrivalS, trueTimesS.at(-1)! + FIXED_DELAY_S + delayS);
      const offset = clock.addObservation(timesS.at(-1)!, arrivalS);
      if (offset) encoder.addClockOffset(2, offset);
      encoder.addSamples(2, { timesS, values: trueTimesS });
    }
  });
}

/** Returns the maximum absolute difference between a sample's timestamp and its true time. */
export function computeMaxErrorS(reader: XdfReader, fixedDelayS = 0) {
  let maxErrorS = 0;
  for (const { timesS, values } of reader.readChunks())
    timesS.forEach((timeS, sample) => {
      maxErrorS = Math.max(maxErrorS, Math.abs(timeS - fixedDelayS - Number(values[sample])));
    });
  return maxErrorS;
}
