<script setup lang="ts" generic="View extends string">
defineProps<{ label: string; views: readonly View[] }>();
const view = defineModel<View>({ required: true });
</script>

<template>
  <div class="row" role="group" :aria-label="label">
    <button
      v-for="viewName in views"
      :key="viewName"
      :class="{ quiet: view !== viewName }"
      :aria-pressed="view === viewName"
      @click="view = viewName"
    >
      {{ viewName }}
    </button>
  </div>
</template>
