<script setup lang="ts">
import { formatScore } from './format.ts';
import ScoreBar from './ScoreBar.vue';

/** `maxValue` is the value of a full-width bar. */
defineProps<{ title: string; bars: [string, number][]; maxValue: number; mark?: number }>();
</script>

<template>
  <figure>
    <figcaption>{{ title }}</figcaption>
    <div class="bars small numbers" role="group" tabindex="0" :aria-label="title">
      <template v-for="[name, value] in bars" :key="name">
        <span class="name" :title="name">{{ name }}</span>
        <ScoreBar :value="value / maxValue" :mark="mark" />
        <span class="value">{{ formatScore(value) }}</span>
      </template>
    </div>
  </figure>
</template>

<style scoped>
.bars {
  display: grid;
  grid-template-columns: minmax(0, max-content) minmax(4rem, 1fr) auto;
  align-items: center;
  gap: 0 0.5rem;
  /* The partly visible last row indicates that the list scrolls. */
  max-height: 14.5lh;
  overflow-y: auto;
}

.name {
  overflow: hidden;
  text-overflow: ellipsis;
  white-space: nowrap;
}

.value {
  text-align: right;
}
</style>
