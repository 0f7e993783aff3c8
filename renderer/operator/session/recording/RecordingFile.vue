<script setup lang="ts">
import { ref } from 'vue';
import ModalForm from '#renderer/shared/components/ModalForm.vue';
import PathField from '#renderer/shared/components/PathField.vue';
import { connection, useStationStore } from '#renderer/shared/station.ts';

const { state } = useStationStore();
const isOpen = ref(false);
const directory = ref('');
const continueInDirectory = (): Promise<undefined> =>
  connection.call('recording.continueIn', { folder: directory.value });
</script>

<template>
  <div v-if="state.recordingFile" class="row small">
    <span class="muted">{{ state.alarms.disk ? 'Cannot write to' : 'Writing to' }}</span>
    <span class="grow muted path" :title="state.recordingFile"
      ><bdi>{{ state.recordingFile }}</bdi></span
    >
    <button class="compact" :class="state.alarms.disk ? 'primary' : 'quiet'" @click="isOpen = true">
      Continue in another folder…
    </button>
    <ModalForm
      v-if="isOpen"
      title="Continue in another folder"
      submit-label="Continue there"
      :submit="continueInDirectory"
      @close="isOpen = false"
    >
      <p class="muted">
        Whatever waits in memory goes there first, so nothing is lost. It stays one session, and the new file is copied
        into the study once there is room.
      </p>
      <PathField v-model="directory" label="A folder on another disk" kind="directory" />
    </ModalForm>
  </div>
</template>

<style scoped>
/* Truncates a long path at its start, so that the file name stays visible. */
.path {
  overflow: hidden;
  direction: rtl;
  text-align: left;
  text-overflow: ellipsis;
  white-space: nowrap;
}
</style>
