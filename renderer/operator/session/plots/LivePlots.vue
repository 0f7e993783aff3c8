<script setup lang="ts">
import { storeToRefs } from 'pinia';
import { computed, onUnmounted, ref, shallowRef, useTemplateRef, watch } from 'vue';
import type { PlotChunk } from '#core/api/frames.ts';
import type { Span } from '#core/protocol/labels.ts';
import { findChannelsByRole } from '#core/signal/stream.ts';
import RecordingFile from '#renderer/operator/session/recording/RecordingFile.vue';
import SignalCheckDialog from '#renderer/operator/session/recording/SignalCheckDialog.vue';
import { connection, feedListeners, useStationStore } from '#renderer/shared/station.ts';
import { useThemeStore } from '#renderer/shared/theme-store.ts';
import { useSize } from '#renderer/shared/use-size.ts';
import LaneLabels from './LaneLabels.vue';
import { EEG_PAGE_SIZE, layOutLanes, type EegSelection } from './lanes.ts';
import { WINDOWS_S, recentSamples } from './recent-samples.ts';
import { MARGIN_PX, LivePlotRenderer } from './live-plot-renderer.ts';

const RESCALE_INTERVAL_MS = 400;

const { spans = [], startS } = defineProps<{ spans?: Span[]; startS?: number }>();
const { state } = useStationStore();
const { isDark } = storeToRefs(useThemeStore());
const canvas = useTemplateRef<HTMLCanvasElement>('canvas');
const size = useSize(canvas);
const isSignalCheckOpen = ref(false);
const windowS = ref(10);
const eegSelection = ref<EegSelection>('all');
const eegSpacingMicrovolts = ref(50);
const ranges = shallowRef<[number, number][]>([]);
const openedAtS = connection.getStationTimeS();

const eegChannelCount = computed(() =>
  Math.max(0, ...state.streams.map((stream) => findChannelsByRole(stream, 'eeg').length)),
);
const lanes = computed(() =>
  layOutLanes(state.streams, eegSelection.value, MARGIN_PX, Math.max(0, size.value.height - 2 * MARGIN_PX)),
);
let plot: LivePlotRenderer | undefined;
let rescaledAtMs = 0;

watch([lanes, size, windowS, eegSpacingMicrovolts, isDark], () => {
  plot = canvas.value
    ? new LivePlotRenderer(canvas.value, {
        lanes: lanes.value,
        windowS: windowS.value,
        eegSpacingMicrovolts: eegSpacingMicrovolts.value,
      })
    : undefined;
  const sinceS = connection.getStationTimeS() - windowS.value;
  for (const { receivedAtS, chunks } of recentSamples) if (receivedAtS >= sinceS) plot?.push(chunks);
  rescaledAtMs = 0;
});

function onFrame(frameMs: number): void {
  frameRequestId = requestAnimationFrame(onFrame);
  if (!plot?.painters[0]) return;
  const nowS = connection.getStationTimeS();
  if (frameMs - rescaledAtMs > RESCALE_INTERVAL_MS) {
    plot.rescale(nowS);
    rescaledAtMs = frameMs;
    ranges.value = plot.painters.map(({ range }) => range);
  }
  plot.draw(nowS, spans, startS ?? openedAtS);
  // For benchmarks and tests: reports the age of the newest sample in this frame.
  canvas.value?.dispatchEvent(new CustomEvent('drawn', { detail: { ageS: nowS - plot.painters[0].columns.newestS } }));
}

let frameRequestId = requestAnimationFrame(onFrame);
const onChunks = (chunks: PlotChunk[]): void => plot?.push(chunks);
feedListeners.chunks.add(onChunks);
onUnmounted(() => {
  cancelAnimationFrame(frameRequestId);
  feedListeners.chunks.delete(onChunks);
});
</script>

<template>
  <section class="card plots" aria-label="Live signals">
    <div class="row wrap small">
      <h2 class="eyebrow grow">Live signals</h2>
      <button v-if="lanes.length > 0" class="compact" @click="isSignalCheckOpen = true">Signal check…</button>
      <template v-if="eegChannelCount > 0">
        <select v-model="eegSelection" class="compact" aria-label="EEG channels">
          <option value="all">All {{ eegChannelCount }} EEG channels</option>
          <option value="sites">10-20 sites</option>
          <option v-for="page in Math.ceil(eegChannelCount / EEG_PAGE_SIZE)" :key="page" :value="page - 1">
            Channels {{ (page - 1) * EEG_PAGE_SIZE + 1 }}–{{ Math.min(eegChannelCount, page * EEG_PAGE_SIZE) }}
          </option>
        </select>
        <select v-model="eegSpacingMicrovolts" class="compact" aria-label="EEG scale">
          <option v-for="spacing in [20, 50, 100, 200, 500]" :key="spacing" :value="spacing">
            {{ spacing }} µV a row
          </option>
        </select>
      </template>
      <select v-model="windowS" class="compact" aria-label="Time shown">
        <option v-for="seconds in WINDOWS_S" :key="seconds" :value="seconds">{{ seconds }} s</option>
      </select>
    </div>
    <div class="area">
      <LaneLabels :lanes="lanes" :ranges="ranges" />
      <canvas
        ref="canvas"
        :class="{ hidden: lanes.length === 0 }"
        role="img"
        aria-label="Traces of the connected signals"
      />
      <p v-if="lanes.length === 0" class="muted nothing">Signals appear here as soon as a device is live.</p>
    </div>
    <RecordingFile />
    <SignalCheckDialog v-if="isSignalCheckOpen" @close="isSignalCheckOpen = false" />
  </section>
</template>

<style scoped>
.plots {
  display: grid;
  grid-template-rows: auto minmax(0, 1fr);
  grid-template-columns: minmax(0, 1fr);
  gap: 0.4rem;
  padding: 0.5rem 0.8rem 0.2rem;
}

.area {
  --labels: 9.6rem;
  position: relative;
  contain: strict;
}

canvas {
  position: absolute;
  left: var(--labels);
  width: calc(100% - var(--labels));
  height: 100%;
}

.hidden {
  visibility: hidden;
}

.nothing {
  position: absolute;
  inset: 45% 0 auto;
  text-align: center;
}
</style>
