<script setup lang="ts">
import { connection, useStationStore } from '#renderer/shared/station.ts';

const station = useStationStore();
</script>

<template>
  <div v-if="station.state.job" class="row" role="status">
    <span>{{ station.state.job.title }}</span>
    <progress class="grow" :value="station.state.job.progress" :aria-label="station.state.job.title" />
    <button type="button" @click="connection.call('job.cancel', {})">Cancel</button>
  </div>
</template>
