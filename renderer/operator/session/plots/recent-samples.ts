import { watch } from 'vue';
import type { PlotChunk } from '#core/api/frames.ts';
import { connection, feedListeners, useStationStore } from '#renderer/shared/station.ts';

export const WINDOWS_S = [5, 10, 30, 60];

/** The chunks of the longest window, used to prefill a plot when it is opened or rescaled. */
export const recentSamples: { receivedAtS: number; chunks: PlotChunk[] }[] = [];

let stopWatching: (() => void) | undefined;

feedListeners.chunks.add((chunks) => {
  // Stream IDs are reused after acquisition restarts, so the buffer is cleared. Deferred until Pinia is installed.
  stopWatching ??= watch(
    () => useStationStore().state.streams,
    (streams) => {
      if (streams.length === 0) recentSamples.length = 0;
    },
    { flush: 'sync' },
  );
  const receivedAtS = connection.getStationTimeS();
  recentSamples.push({ receivedAtS, chunks });
  while (recentSamples[0]!.receivedAtS < receivedAtS - Math.max(...WINDOWS_S)) recentSamples.shift();
});
