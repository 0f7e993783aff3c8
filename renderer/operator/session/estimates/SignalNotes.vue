<script setup lang="ts">
import { computed } from 'vue';
import type { Estimate } from '#core/estimation/estimate.ts';
import { formatPercent } from './format.ts';

const MIN_CLEAN_FRACTION = 0.8;

const props = defineProps<{ latest: Record<string, Estimate> }>();
const signals = computed(() => {
  const qualities = Object.values(props.latest).flatMap(({ quality }) => quality ?? []);
  return [...new Map(qualities.map((quality) => [quality.signal, quality])).values()].sort((left, right) =>
    left.signal.localeCompare(right.signal),
  );
});
</script>

<template>
  <div v-if="signals.length > 0" class="small" role="group" aria-label="Signal quality">
    <p class="row wrap chips">
      <span class="muted">Clean</span>
      <span
        v-for="{ signal, cleanShare } in signals"
        :key="signal"
        class="chip numbers"
        :class="{ warning: cleanShare < MIN_CLEAN_FRACTION }"
      >
        {{ cleanShare < MIN_CLEAN_FRACTION ? '⚠ ' : '' }}{{ signal }} {{ formatPercent(cleanShare) }}
      </span>
    </p>
    <p v-for="{ signal, note } in signals.filter(({ note }) => note)" :key="signal" class="muted">
      {{ signal }}: {{ note }}
    </p>
  </div>
</template>

<style scoped>
.chips {
  gap: 0.2rem;
}

.chip {
  padding-inline: 0.25rem;
  font-size: 0.85em;
}
</style>
