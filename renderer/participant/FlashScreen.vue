<script setup lang="ts">
import { storeToRefs } from 'pinia';
import { onUnmounted } from 'vue';
import { FLASH_S } from '#core/tasks/photodiode.ts';
import { presentAtStationTime, sleepSeconds } from './frames.ts';
import { connection } from './connection.ts';
import { useParticipantStore } from './participant-store.ts';
import type { TaskSettings } from './task-settings.ts';

const { screen } = defineProps<{ screen: TaskSettings<'flashes'> }>();
const { isPatchLit } = storeToRefs(useParticipantStore());
let remainingCount = screen.count;

async function runFlashes(): Promise<void> {
  while (remainingCount > 0) {
    remainingCount--;
    await sleepSeconds(FLASH_S);
    const timeS = await presentAtStationTime(() => {
      isPatchLit.value = true;
    });
    // Errors are ignored: the station reports a lost message as a missed flash.
    connection.call('screen.flashed', { timeS }).catch(() => undefined);
    await sleepSeconds(FLASH_S);
    isPatchLit.value = false;
  }
}
void runFlashes();
onUnmounted(() => {
  remainingCount = 0;
});
</script>

<template>
  <p>Measuring the display's delay…</p>
</template>
