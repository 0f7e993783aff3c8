<script setup lang="ts">
defineProps<{ fraction: number; isEstimate: boolean }>();
</script>

<template>
  <div class="track" :class="{ estimate: isEstimate }" aria-hidden="true">
    <div :style="{ scale: `${fraction} 1` }" />
  </div>
</template>

<style scoped>
.track {
  position: relative;
  height: 0.45rem;
  border-radius: 1rem;
  background: var(--line);
  overflow: hidden;
}

.track div {
  height: 100%;
  background: var(--edge);
  transform-origin: left;
}

.estimate div {
  background: var(--accent);
}

/* Marks the decision threshold, 0.5. */
.estimate::after {
  content: '';
  position: absolute;
  inset: 0 auto 0 50%;
  border-left: 2px solid var(--surface);
}
</style>
