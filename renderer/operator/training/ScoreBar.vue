<script setup lang="ts">
import { computed } from 'vue';

/** `value`, `interval` (a half-width) and `mark` (a reference level) are fractions from 0 to 1. */
const props = defineProps<{ value: number; interval?: number | null; mark?: number; isMuted?: boolean }>();
const toPercent = (fraction: number): string => `${100 * Math.min(1, Math.max(0, fraction))}%`;
const halfWidth = computed(() => props.interval ?? 0);
</script>

<template>
  <svg aria-hidden="true">
    <rect class="track" y="2" width="100%" height="10" rx="2" />
    <rect :class="isMuted ? 'muted-fill' : 'fill'" y="2" :width="toPercent(value)" height="10" rx="2" />
    <line
      v-if="halfWidth"
      class="interval"
      :x1="toPercent(value - halfWidth)"
      :x2="toPercent(value + halfWidth)"
      y1="7"
      y2="7"
    />
    <line v-if="mark" class="mark" :x1="toPercent(mark)" :x2="toPercent(mark)" y2="14" />
  </svg>
</template>

<style scoped>
svg {
  display: block;
  width: 100%;
  min-width: 4rem;
  height: 14px;
}

.track {
  fill: var(--raised);
}

.fill {
  fill: color-mix(in srgb, var(--accent) 55%, var(--surface));
}

.muted-fill {
  fill: var(--line);
}

.interval {
  stroke: var(--text);
  stroke-width: 2;
}

.mark {
  stroke: var(--edge);
}
</style>
