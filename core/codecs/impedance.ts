/** The amplitude at one frequency in one channel of interleaved samples. A Hann window suppresses DC and mains. */
export function computeAmplitude(
  values: ArrayLike<number>,
  channelCount: number,
  channel: number,
  cyclesPerSample: number,
): number {
  const sampleCount = values.length / channelCount;
  let mean = 0;
  let real = 0;
  let imaginary = 0;
  for (let sample = 0; sample < sampleCount; sample++) mean += values[sample * channelCount + channel]! / sampleCount;
  for (let sample = 0; sample < sampleCount; sample++) {
    const value =
      (values[sample * channelCount + channel]! - mean) * (1 - Math.cos((2 * Math.PI * sample) / sampleCount));
    real += value * Math.cos(2 * Math.PI * cyclesPerSample * sample);
    imaginary += value * Math.sin(2 * Math.PI * cyclesPerSample * sample);
  }
  return (2 * Math.hypot(real, imaginary)) / sampleCount;
}

const MAX_KILOOHMS = 1000;

/** Rounds to 0.1 kΩ and clamps to [0, `MAX_KILOOHMS`]. A detached electrode reads as the maximum. */
export const clampKiloohms = (kiloohms: number): number =>
  kiloohms < MAX_KILOOHMS ? Math.max(0, Math.round(10 * kiloohms) / 10) : MAX_KILOOHMS;

/** The electrode impedance that all emulators report. */
export const getEmulatedKiloohms = (channel: number): number => 10 + 5 * (channel % 8);
