<script setup lang="ts">
import { computed } from 'vue';
import type { EegCheck } from '#core/quality/signal-check.ts';
import { FAULT_STYLES } from './fault-styles.ts';

const HEAD_RADIUS = 108;
const MIN_DENSE_ELECTRODE_COUNT = 40;

const props = defineProps<{ electrodes: EegCheck['electrodes'] }>();
const selected = defineModel<string>({ required: true });

const hasHead = computed(() => props.electrodes.some(({ position }) => position));
const radius = computed(() => (props.electrodes.length >= MIN_DENSE_ELECTRODE_COUNT ? 5.6 : 10));
/** Electrodes without a position are arranged in a grid, below the head if one is drawn. */
const positionedElectrodes = computed(() => {
  const pitch = 2.3 * radius.value;
  const columnCount = Math.floor((2 * HEAD_RADIUS) / pitch);
  const top = hasHead.value ? HEAD_RADIUS + pitch : pitch - HEAD_RADIUS;
  let unpositionedCount = 0;
  return props.electrodes.map((electrode) => {
    if (electrode.position) return { ...electrode, x: electrode.position[0], y: -electrode.position[1] };
    const column = unpositionedCount % columnCount;
    const row = Math.floor(unpositionedCount / columnCount);
    unpositionedCount++;
    return { ...electrode, x: (column - (columnCount - 1) / 2) * pitch, y: top + row * pitch };
  });
});
const bottom = computed(() =>
  Math.max(HEAD_RADIUS + 4, ...positionedElectrodes.value.map(({ y }) => y + radius.value + 4)),
);
const shortenLabel = (label: string): string => label.replace(/^EEG |^E(?=\d)|^Channel /, '').slice(0, 4);
</script>

<template>
  <svg :viewBox="`-118 -120 236 ${bottom + 120}`" role="img" aria-label="The electrodes seen from above, nose up">
    <g v-if="hasHead" class="head">
      <path d="M-10 -107 0 -118 10 -107M-108 -14C-118 -14 -118 14 -108 14M108 -14C118 -14 118 14 108 14" />
      <circle :r="HEAD_RADIUS" />
    </g>
    <g
      v-for="({ label, fault, isBad, x, y }, index) in positionedElectrodes"
      :key="index"
      :transform="`translate(${x} ${y})`"
      class="electrode"
      @click="selected = label"
    >
      <title>{{ label }}: {{ fault ?? 'good' }}{{ isBad ? ', saved as bad' : '' }}</title>
      <circle v-if="label === selected" :r="radius + 2" class="selection" />
      <rect
        v-if="isBad"
        :x="-radius"
        :y="-radius"
        :width="2 * radius"
        :height="2 * radius"
        rx="1"
        :fill="fault ? FAULT_STYLES[fault].colour : 'var(--muted)'"
      />
      <circle v-else :r="radius" :class="{ fine: !fault }" :fill="fault && FAULT_STYLES[fault].colour" />
      <text v-if="fault || isBad" :font-size="1.3 * radius" class="letter">
        {{ fault ? FAULT_STYLES[fault].letter : '×' }}
      </text>
      <text v-else :font-size="0.88 * radius">{{ shortenLabel(label) }}</text>
    </g>
  </svg>
</template>

<style scoped>
svg {
  width: 100%;
}

.head {
  fill: none;
  stroke: var(--edge);
  stroke-width: 0.7;
}

.electrode {
  cursor: pointer;
}

.fine {
  fill: color-mix(in srgb, var(--good) 14%, var(--surface));
  stroke: color-mix(in srgb, var(--good) 55%, var(--surface));
  stroke-width: 0.4;
}

.selection {
  fill: none;
  stroke: var(--accent);
  stroke-width: 1.4;
}

text {
  fill: var(--text);
  text-anchor: middle;
  dominant-baseline: central;
}

.letter {
  fill: var(--surface);
  font-weight: 700;
}
</style>
