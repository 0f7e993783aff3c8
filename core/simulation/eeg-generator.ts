import type { Random } from '#core/base/random.ts';
import { SITES, locateSites } from '#core/signal/eeg/montage.ts';
import type { StreamInfo } from '#core/signal/stream.ts';

/** From posterior (0) to anterior (1), by the letters of a site's name. */
const ANTERIOR_POSITION: Record<string, number> = { Fp: 1, F: 0.8, C: 0.5, T: 0.5, P: 0.2, O: 0 };
const NOISE_TABLE_SIZE = 65537;

/** Narrow-band sources whose amplitude, in microvolts, depends on arousal and electrode position. */
const RHYTHMS: {
  centreHz: number;
  widthHz: number;
  calm: number;
  aroused: number;
  getGain: (anterior: number, isLeft: boolean) => number;
}[] = [
  { centreHz: 10, widthHz: 1.5, calm: 20, aroused: 8, getGain: (anterior) => 1 - 0.8 * anterior },
  { centreHz: 10.5, widthHz: 2, calm: 8, aroused: 4, getGain: (anterior) => 1 - 2 * Math.abs(anterior - 0.4) },
  { centreHz: 6, widthHz: 2, calm: 2, aroused: 7, getGain: (anterior, isLeft) => anterior ** 8 * (isLeft ? 1 : 0.3) },
  // Small eye movements, which increase with effort, and asymmetrically so in the shipped models' training data.
  { centreHz: 2, widthHz: 2, calm: 3, aroused: 12, getGain: (anterior, isLeft) => anterior ** 8 * (isLeft ? 1 : 0.4) },
  { centreHz: 4, widthHz: 5, calm: 1, aroused: 6, getGain: (anterior, isLeft) => Number(!isLeft && anterior >= 0.5) },
  { centreHz: 20, widthHz: 8, calm: 2.5, aroused: 2, getGain: (anterior) => 0.4 + 0.6 * anterior },
];

/** Returns a function that writes one EEG sample. Arousal decreases alpha and increases frontal theta. */
export function createEegGenerator(
  stream: StreamInfo,
  channels: readonly number[],
  random: Random,
): (arousal: number, values: Float32Array, offset: number) => void {
  const siteChannels = locateSites(stream.channels) ?? [];
  const weights = Float32Array.from(
    channels.flatMap((channel) => {
      const site = SITES[siteChannels.indexOf(channel)] ?? '';
      const anterior = ANTERIOR_POSITION[site.replace(/[\dz]/, '')] ?? random.nextUniform();
      return RHYTHMS.map(({ getGain }) => getGain(anterior, /[1357]/.test(site)));
    }),
  );
  const resonators = RHYTHMS.map(({ centreHz, widthHz }) => {
    const radius = Math.exp((-Math.PI * widthHz) / stream.rateHz);
    const angle = (2 * Math.PI * centreHz) / stream.rateHz;
    return {
      real: 0,
      imaginary: 0,
      cosine: radius * Math.cos(angle),
      sine: radius * Math.sin(angle),
      drive: Math.sqrt(2 * (1 - radius ** 2)),
    };
  });
  // Precomputed, because drawing a normal variate per channel and sample would cost more than recording it.
  const noise = Float32Array.from({ length: NOISE_TABLE_SIZE + channels.length }, () => random.nextNormal());
  const background = new Float32Array(channels.length);
  const decay = Math.exp((-2 * Math.PI * 1.5) / stream.rateHz);
  const backgroundDrive = 6 * Math.sqrt(1 - decay ** 2);
  const sources = new Float32Array(RHYTHMS.length);

  return (arousal, values, offset) => {
    resonators.forEach((resonator, index) => {
      const real =
        resonator.real * resonator.cosine -
        resonator.imaginary * resonator.sine +
        resonator.drive * random.nextNormal();
      resonator.imaginary = resonator.real * resonator.sine + resonator.imaginary * resonator.cosine;
      resonator.real = real;
      const { calm, aroused } = RHYTHMS[index]!;
      sources[index] = real * (calm + (aroused - calm) * arousal);
    });
    const noiseStart = Math.floor(random.nextUniform() * NOISE_TABLE_SIZE);
    for (let index = 0; index < channels.length; index++) {
      let value = decay * background[index]! + backgroundDrive * noise[noiseStart + index]!;
      background[index] = value;
      for (let source = 0; source < sources.length; source++)
        value += weights[index * sources.length + source]! * sources[source]!;
      values[offset + channels[index]!] = value;
    }
  };
}
