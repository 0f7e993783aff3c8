<script setup lang="ts">
import { ref } from 'vue';
import ModalForm from '#renderer/shared/components/ModalForm.vue';
import PathField from '#renderer/shared/components/PathField.vue';
import { connection, useStationStore } from '#renderer/shared/station.ts';

const { state } = useStationStore();
const isOpen = ref(false);
const isEnabled = ref(true);
const directory = ref(state.secondFolder ?? '');
const saveDirectory = (): Promise<undefined> =>
  connection.call('recording.setSecondFolder', { folder: isEnabled.value ? directory.value : null });
</script>

<template>
  <button class="quiet compact" @click="isOpen = true">Second folder…</button>
  <ModalForm v-if="isOpen" title="Second folder" submit-label="Save" :submit="saveDirectory" @close="isOpen = false">
    <p class="muted">
      Each recording is copied there when it closes, and the copy is read back. If the study's disk fills during a
      session, recording goes on there by itself. Choose a folder on another disk.
    </p>
    <label class="row"><input v-model="isEnabled" type="checkbox" /> Use a second folder</label>
    <PathField v-if="isEnabled" v-model="directory" label="Folder" kind="directory" />
  </ModalForm>
</template>
