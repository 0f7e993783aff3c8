import { E4_SAMPLED_SIGNALS } from '#core/codecs/e4.ts';
import type { Stream } from '#core/signal/stream.ts';
import { EEG_STREAM, simulateChunks, createSpan } from './live-estimation.ts';

export const wristStreams: Stream[] = E4_SAMPLED_SIGNALS.map(({ stream }, index) => ({ ...stream, id: index + 1 }));
export const streams = [EEG_STREAM, ...wristStreams];
/** The 90 s baseline matches that of a short rehearsal. */
export const spans = [
  createSpan('none', 0, 10),
  createSpan('baseline', 10, 100),
  createSpan('rest', 100, 190),
  createSpan('stress', 190, 340),
];
/** One chunk per stream for each second of `spans`. */
export const chunksBySecond = simulateChunks(streams, spans);
