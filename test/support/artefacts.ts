import { createSeededRandom } from '#core/base/random.ts';
import { designButterworth, createChunkFilter } from '#core/signal/dsp/filters.ts';
import { SITES, locateSites } from '#core/signal/eeg/montage.ts';
import type { Stream, StreamChunk } from '#core/signal/stream.ts';

/** Relative amplitude of an artefact at each 10-20 site. */
type SiteGains = Partial<Record<(typeof SITES)[number], number>>;
const BLINK_GAINS: SiteGains = {
  Fp1: 1,
  Fp2: 1,
  F7: 0.35,
  F8: 0.35,
  F3: 0.35,
  F4: 0.35,
  Fz: 0.3,
  C3: 0.12,
  C4: 0.12,
  Cz: 0.12,
};
const JAW_GAINS: SiteGains = {
  T7: 1,
  T8: 1,
  F7: 0.7,
  F8: 0.7,
  P7: 0.4,
  P8: 0.4,
  C3: 0.3,
  C4: 0.3,
  Fp1: 0.3,
  Fp2: 0.3,
  F3: 0.25,
  F4: 0.25,
};

/** Returns the microvolts to add at `site` and `timeS`. */
export type Artefact = (site: (typeof SITES)[number], timeS: number) => number;

/** Creates a 0.3 s blink every 3.3 s. */
export const createBlinkArtefact =
  (peakMicrovolts: number): Artefact =>
  (site, timeS) =>
    timeS % 3.3 < 0.3
      ? peakMicrovolts * (BLINK_GAINS[site] ?? 0.04) * Math.sin((Math.PI * (timeS % 3.3)) / 0.3) ** 2
      : 0;

/** Creates noise above 20 Hz that is strongest at the temporal sites. */
export function createJawEmgArtefact(rmsMicrovolts: number, rateHz: number): Artefact {
  const random = createSeededRandom(3);
  const filters = new Map(SITES.map((site) => [site, createChunkFilter(designButterworth('high', 2, 20, rateHz))]));
  return (site) =>
    rmsMicrovolts * (JAW_GAINS[site] ?? 0.1) * filters.get(site)!(Float64Array.of(random.nextNormal()))[0]!;
}

export function addArtefact(
  stream: Stream,
  chunksBySecond: StreamChunk[][],
  fromS: number,
  artefact: Artefact,
): StreamChunk[][] {
  const siteChannels = locateSites(stream.channels)!;
  const addToChunk = (chunk: StreamChunk): StreamChunk => {
    const values = (chunk.values as Float32Array).slice();
    chunk.timesS.forEach((timeS, row) =>
      SITES.forEach((site, index) => {
        values[row * stream.channels.length + siteChannels[index]!]! += artefact(site, timeS);
      }),
    );
    return { ...chunk, values };
  };
  return chunksBySecond.map((chunks, second) =>
    second < fromS ? chunks : chunks.map((chunk) => (chunk.streamId === stream.id ? addToChunk(chunk) : chunk)),
  );
}
