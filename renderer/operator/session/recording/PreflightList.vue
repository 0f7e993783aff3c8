<script setup lang="ts">
import type { PreflightItem } from '#core/quality/preflight.ts';

const LEVELS = {
  pass: { symbol: '✓', label: 'Passed', tone: 'good' },
  waiting: { symbol: '…', label: 'Waiting', tone: '' },
  warning: { symbol: '!', label: 'Warning', tone: 'warning' },
  failure: { symbol: '✕', label: 'Failed', tone: 'stress' },
  block: { symbol: '✕', label: 'Failed', tone: 'stress' },
};

defineProps<{ items: PreflightItem[] }>();
</script>

<template>
  <ul class="small">
    <li v-for="({ title, level, finding, remedy }, index) in items" :key="index">
      <span class="chip" :class="LEVELS[level].tone" role="img" :aria-label="LEVELS[level].label">{{
        LEVELS[level].symbol
      }}</span>
      <strong>{{ title }}</strong>
      <span
        >{{ finding }} <span class="muted">{{ remedy }}</span></span
      >
    </li>
  </ul>
</template>

<style scoped>
ul {
  display: grid;
  grid-template-columns: auto auto minmax(0, 1fr);
  gap: 0.3rem 0.6rem;
  align-items: baseline;
  padding: 0;
  overflow-wrap: anywhere;
}

li {
  display: grid;
  grid-template-columns: subgrid;
  grid-column: 1 / -1;
  align-items: baseline;
}

.chip {
  padding: 0;
  width: 1.6rem;
  text-align: center;
}
</style>
