<script setup lang="ts">
import { computed } from 'vue';
import type { Estimate } from '#core/estimation/estimate.ts';
import { findSpanAt, type Span } from '#core/protocol/labels.ts';
import EstimateBar from './EstimateBar.vue';

/** One representative model per signal: all models of a signal calibrate on the same windows. */
const SIGNALS = { 'eeg-svm': 'EEG', 'heart-svm': 'Heart', 'skin-svm': 'Skin' };
/** `cleanS` increases once per window, so it normally lags the elapsed time by up to this much. */
const EXPECTED_LAG_S = 10;

const props = defineProps<{ latest: Record<string, Estimate>; spans: Span[] }>();
const signals = computed(() =>
  Object.entries(SIGNALS).flatMap(([model, name]) => {
    const estimate = props.latest[model];
    if (estimate?.state !== 'calibrating' || !estimate.hasBegun) return [];
    const { timeS, cleanS, neededS } = estimate;
    const span = findSpanAt(props.spans, timeS);
    const isBehind = span?.label === 'baseline' && cleanS < Math.min(timeS - span.startS, neededS) / 2 - EXPECTED_LAG_S;
    return [{ name, cleanS, neededS, isBehind }];
  }),
);
</script>

<template>
  <div v-if="signals.length > 0" class="small" role="group" aria-label="Calibration">
    <div class="signals">
      <template v-for="{ name, cleanS, neededS } in signals" :key="name">
        <span>{{ name }}</span>
        <EstimateBar :fraction="cleanS / neededS" :is-estimate="false" />
        <span class="muted numbers count">{{ Math.floor(cleanS) }} of {{ neededS }} clean s</span>
      </template>
    </div>
    <p v-if="signals.some(({ isBehind }) => isBehind)" class="behind">
      ⚠ Little of the baseline is clean. Check the sensors, and press E to extend it.
    </p>
  </div>
</template>

<style scoped>
.signals {
  display: grid;
  grid-template-columns: 2.6rem 1fr 8.6rem;
  align-items: center;
  gap: 0 0.4rem;
}

.count {
  text-align: right;
  white-space: nowrap;
}

.behind {
  color: var(--warning);
}
</style>
