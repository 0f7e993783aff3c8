<script setup lang="ts">
import { ref } from 'vue';
import ModalForm from '#renderer/shared/components/ModalForm.vue';
import { playTone } from '#renderer/shared/tone.ts';
import { useComputerStore } from './computer-store.ts';

const { computerFacts } = useComputerStore();
const isOpen = ref(false);

function startSoundTest(): void {
  isOpen.value = true;
  playTone();
}
</script>

<template>
  <button class="quiet compact" @click="startSoundTest">Test sound…</button>
  <ModalForm
    v-if="isOpen"
    title="Did you hear a tone?"
    submit-label="I heard it"
    :submit="() => (computerFacts.hasHeardSound = true)"
    @close="isOpen = false"
  >
    <p>Clips and saliva reminders use this computer's sound. If there was no tone, check its volume and its output.</p>
    <div class="row"><button type="button" @click="playTone">Play it again</button></div>
  </ModalForm>
</template>
