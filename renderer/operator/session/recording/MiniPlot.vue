<script setup lang="ts">
import { computed } from 'vue';

export interface Line {
  xs: readonly number[];
  ys: readonly number[];
  colour: string;
  isDashed?: boolean;
}

const {
  lines,
  xRange,
  yRange,
  marks = [],
  ticks = [],
} = defineProps<{
  label: string;
  lines: Line[];
  xRange: [number, number];
  /** If omitted, each line is scaled to its own minimum and maximum. */
  yRange?: [number, number];
  /** x values that get a marker. `ticks` get a grid line and a caption. */
  marks?: number[];
  ticks?: { x: number; caption: string }[];
}>();

const toPercentX = (x: number): number => (100 * (x - xRange[0])) / (xRange[1] - xRange[0] || 1);
const polylines = computed(() =>
  lines.map((line) => {
    const [low, high] = yRange ?? [Math.min(...line.ys), Math.max(...line.ys)];
    const normaliseY = (y: number): number => (high > low ? Math.max(0, Math.min(1, (y - low) / (high - low))) : 0.5);
    const points = line.ys.map(
      (y, index) => `${toPercentX(line.xs[index]!).toFixed(2)},${(96 - 92 * normaliseY(y)).toFixed(1)}`,
    );
    return { ...line, points: points.join(' ') };
  }),
);
</script>

<template>
  <div class="plot" :class="{ ticked: ticks.length > 0 }" role="img" :aria-label="label">
    <svg viewBox="0 0 100 100" preserveAspectRatio="none">
      <path v-for="{ x } in ticks" :key="x" :d="`M${toPercentX(x)} 0v100`" stroke="var(--line)" />
      <path v-for="x in marks" :key="x" :d="`M${toPercentX(x)} 0v12`" stroke="var(--stress)" stroke-width="2.5" />
      <polyline
        v-for="(line, index) in polylines"
        :key="index"
        :points="line.points"
        :stroke="line.colour"
        :stroke-dasharray="line.isDashed ? '4 3' : undefined"
        stroke-width="1.3"
      />
    </svg>
    <span v-for="{ x, caption } in ticks" :key="x" class="muted" :style="{ left: `${toPercentX(x)}%` }">{{
      caption
    }}</span>
  </div>
</template>

<style scoped>
.plot {
  position: relative;
}

.ticked {
  margin-bottom: 1.1rem;
}

svg {
  position: absolute;
  width: 100%;
  height: 100%;
  border-radius: 0.3rem;
  background: var(--raised);
  fill: none;
}

svg * {
  vector-effect: non-scaling-stroke;
}

span {
  position: absolute;
  top: 100%;
  translate: -50%;
  font-size: 0.76rem;
  white-space: nowrap;
}
</style>
