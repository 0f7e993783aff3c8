<script setup lang="ts">
import { storeToRefs } from 'pinia';
import { ref } from 'vue';
import ViewSwitch from '#renderer/shared/components/ViewSwitch.vue';
import { useUiStore } from '#renderer/shared/ui-store.ts';
import { useStationStore } from '#renderer/shared/station.ts';
import AttachCard from './AttachCard.vue';
import DailyLife from './DailyLife.vue';
import RecordingsCard from './RecordingsCard.vue';

const VIEWS = ['Recordings', 'Daily life'] as const;
const { state } = useStationStore();
const { currentScreen } = storeToRefs(useUiStore());
const view = ref<(typeof VIEWS)[number]>('Recordings');
</script>

<template>
  <div v-if="state.study" :key="state.study.folder" class="page stack">
    <ViewSwitch v-model="view" label="What to import" :views="VIEWS" />
    <div v-show="view === 'Recordings'" class="columns">
      <RecordingsCard />
      <AttachCard :sessions="state.study.sessions" />
    </div>
    <DailyLife v-if="view === 'Daily life'" />
  </div>
  <div v-else class="page">
    <p class="empty">
      Recordings are imported into a study, and none is open.
      <button class="quiet" @click="currentScreen = 'Session'">Go to Session</button>
    </p>
  </div>
</template>

<style scoped>
.columns {
  display: grid;
  grid-template-columns: minmax(0, 2fr) minmax(0, 1fr);
  gap: 0.7rem;
  align-items: start;
}
</style>
