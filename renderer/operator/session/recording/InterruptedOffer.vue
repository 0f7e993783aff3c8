<script setup lang="ts">
import { ref } from 'vue';
import { formatDuration } from '#core/time/clock.ts';
import ErrorNotice from '#renderer/shared/components/ErrorNotice.vue';
import ModalForm from '#renderer/shared/components/ModalForm.vue';
import { connection, useStationStore } from '#renderer/shared/station.ts';
import { useAsyncAction } from '#renderer/shared/use-async-action.ts';
import { useNow } from '#renderer/shared/use-now.ts';

const { state } = useStationStore();
const action = useAsyncAction();
const nowS = useNow(connection);
const isEnding = ref(false);
const resumeSession = (): Promise<boolean> => action.run(() => connection.call('recording.resume', {}));
const endSession = (): Promise<undefined> => connection.call('recording.closeInterrupted', {});
</script>

<template>
  <section v-if="state.interrupted" class="notice warning stack" aria-label="Interrupted session">
    <h2>The session of {{ state.interrupted.summary.participant }} was cut off in “{{ state.interrupted.phase }}”</h2>
    <p class="numbers">
      Its first {{ formatDuration(state.interrupted.lastS - state.interrupted.summary.startS) }} are safe.
      <strong>Nothing has been recorded for {{ Math.max(0, Math.round(nowS - state.interrupted.lastS)) }} s.</strong>
    </p>
    <p>
      Going on records again at once, with that phase paused. Open the other screens again, and then resume, repeat or
      skip it.
    </p>
    <ErrorNotice :message="action.error" />
    <div class="row">
      <button class="primary" :disabled="action.busy" @click="resumeSession">Go on with this session</button>
      <button :disabled="action.busy" @click="isEnding = true">End it here…</button>
    </div>
    <ModalForm
      v-if="isEnding"
      title="End the session here?"
      submit-label="End it"
      :submit="endSession"
      @close="isEnding = false"
    >
      <p>
        All that was recorded is kept, but the session cannot go on afterwards. Remember to debrief the participant.
      </p>
    </ModalForm>
  </section>
</template>
