<script setup lang="ts">
import type { Lane } from './lanes.ts';

const MIN_LABEL_SPACING_PX = 13;

defineProps<{ lanes: Lane[]; ranges: [number, number][] }>();

/** Labels every nth stacked trace, with n the smallest power of two that avoids overlap. */
function getTraceLabels({ names, height }: Lane): { name: string; top: number }[] {
  const spacing = height / (names.length + 1);
  const stride = 2 ** Math.max(0, Math.ceil(Math.log2(MIN_LABEL_SPACING_PX / spacing)));
  return names.flatMap((name, trace) => (trace % stride === 0 ? [{ name, top: spacing * (trace + 1) }] : []));
}

/** Formats both limits with enough decimals to distinguish them, avoiding negative zero. */
function formatLimits([low, high]: [number, number] = [NaN, NaN]): string[] {
  const decimals = Math.min(4, Math.max(0, 1 - Math.floor(Math.log10(high - low))));
  return low < high ? [high, low].map((limit) => Number(limit.toFixed(decimals)).toFixed(decimals)) : [];
}
</script>

<template>
  <div
    v-for="(lane, index) in lanes"
    :key="index"
    class="lane"
    :style="{ top: `${lane.top}px`, height: `${lane.height}px` }"
  >
    <p class="grow">
      <strong>{{ lane.title }}</strong>
      <span class="muted detail">{{
        lane.isStacked ? lane.unit : `${lane.stream.device}${lane.unit ? `, ${lane.unit}` : ''}`
      }}</span>
    </p>
    <template v-if="lane.isStacked">
      <span
        v-for="{ name, top } in getTraceLabels(lane)"
        :key="top"
        class="muted detail name"
        :style="{ top: `${top}px` }"
        >{{ name }}</span
      >
    </template>
    <p v-else class="muted detail limits numbers">
      <span v-for="(limit, end) in formatLimits(ranges[index])" :key="end">{{ limit }}</span>
    </p>
  </div>
</template>

<style scoped>
.lane {
  position: absolute;
  display: flex;
  align-items: center;
  width: var(--labels);
  padding-right: 0.4rem;
  font-size: 0.87rem;
  line-height: 1.05;
  white-space: nowrap;
}

strong,
.detail {
  display: block;
  overflow: clip visible;
  text-overflow: ellipsis;
}

.detail {
  font-size: 0.76rem;
}

.name {
  position: absolute;
  right: 0.4rem;
  translate: 0 -50%;
}

.limits {
  display: grid;
  align-content: space-between;
  height: 100%;
  padding: 2px 0;
  text-align: right;
}
</style>
