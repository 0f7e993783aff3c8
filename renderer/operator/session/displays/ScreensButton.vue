<script setup lang="ts">
import { ref } from 'vue';
import ModalForm from '#renderer/shared/components/ModalForm.vue';
import { useStationStore } from '#renderer/shared/station.ts';
import DisplayDelaySection from './DisplayDelaySection.vue';
import PanelSection from './PanelSection.vue';
import ParticipantSection from './ParticipantSection.vue';

const { state } = useStationStore();
const isOpen = ref(false);
</script>

<template>
  <button class="compact" @click="isOpen = true">
    Screens: {{ state.participantScreens + (state.panel?.screens ?? 0) }} on
  </button>
  <ModalForm v-if="isOpen" title="Other screens" wide @close="isOpen = false">
    <ParticipantSection />
    <PanelSection />
    <DisplayDelaySection v-if="!state.session" />
  </ModalForm>
</template>

<style scoped>
section {
  padding-top: 0.8rem;
  border-top: 1px solid var(--line);
}
</style>
