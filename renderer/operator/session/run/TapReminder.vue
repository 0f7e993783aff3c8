<script setup lang="ts">
import { computed } from 'vue';
import { findChannelsByRole } from '#core/signal/stream.ts';
import { useStationStore } from '#renderer/shared/station.ts';

defineProps<{ moment: 'Start' | 'End' }>();
const { state } = useStationStore();
const devices = computed(
  () =>
    new Set(
      state.streams.flatMap((stream) => (findChannelsByRole(stream, 'acceleration').length > 0 ? stream.device : [])),
    ),
);
</script>

<template>
  <p v-if="devices.size > 1" class="notice small">
    <strong>{{ moment }} tap,</strong> to align {{ [...devices].join(' and ') }}: have them keep still, tap the chest
    sensor twice with the wristband's hand, and keep still again.
  </p>
</template>
