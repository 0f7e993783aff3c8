import { defineStore } from 'pinia';
import { computed, ref, shallowReactive } from 'vue';
import type { PlotChunk } from '#core/api/frames.ts';
import { applyMessage, type StationState } from '#core/api/index.ts';
import type { Estimate } from '#core/estimation/estimate.ts';
import { Connection } from './connection.ts';

/** Samples and estimates arrive many times a second, so they bypass the store and go straight to their listeners. */
export const feedListeners = {
  chunks: new Set<(chunks: PlotChunk[]) => void>(),
  estimates: new Set<(estimates: Estimate[]) => void>(),
};

/** `state` is empty until `hasLoaded` is true, and the console renders nothing before that. */
export const useStationStore = defineStore('station', () => {
  const state = shallowReactive({}) as StationState;
  const isConnected = ref(false);
  const hasLoaded = ref(false);

  /** A separate computed ref, so that session events do not invalidate `savedSessions`. */
  const recordingId = computed(() => state.session?.summary.id);
  /** The study's sessions, except the one being recorded. */
  const savedSessions = computed(() => state.study?.sessions.filter(({ id }) => id !== recordingId.value) ?? []);
  return { state, isConnected, hasLoaded, savedSessions };
});

/** The console's connection to the station. */
export const connection = new Connection({
  onMessage(message) {
    applyMessage(useStationStore().state, message);
    if (message.type === 'estimates') for (const listener of feedListeners.estimates) listener(message.estimates);
  },
  onChunks(chunks) {
    for (const listener of feedListeners.chunks) listener(chunks);
  },
  onConnectionChange(isConnected) {
    const station = useStationStore();
    station.isConnected = isConnected;
    station.hasLoaded ||= isConnected;
  },
});
