<script setup lang="ts">
import { computed, ref } from 'vue';
import type { DeviceStatus } from '#core/quality/device-status.ts';
import { connection, useStationStore } from '#renderer/shared/station.ts';
import { useAsyncAction } from '#renderer/shared/use-async-action.ts';
import ErrorNotice from '#renderer/shared/components/ErrorNotice.vue';
import ModalForm from '#renderer/shared/components/ModalForm.vue';

const props = defineProps<{ device: DeviceStatus }>();
const { state } = useStationStore();
const action = useAsyncAction();
const measurement = ref(state.impedances.find(({ device }) => device === props.device.name));
const targetSessionText = ref('the next session');
const sortedImpedances = computed(() =>
  Object.entries(measurement.value?.kiloohms ?? {}).sort(([, left], [, right]) => right - left),
);

const measureImpedances = (previousSession?: { id: number; participant: string }): Promise<boolean> =>
  action.run(async () => {
    measurement.value = await connection.call('devices.measureImpedances', {
      id: props.device.id,
      afterSession: previousSession?.id,
    });
    targetSessionText.value = previousSession ? `the session of ${previousSession.participant}` : 'the next session';
  });
</script>

<template>
  <ModalForm :title="`Impedances of ${device.name}`">
    <div class="row">
      <button type="button" :disabled="action.busy" @click="measureImpedances()">Measure before a session</button>
      <button
        v-if="state.savedSession"
        type="button"
        :disabled="action.busy"
        @click="measureImpedances(state.savedSession)"
      >
        Measure after {{ state.savedSession.participant }}
      </button>
    </div>
    <p v-if="action.busy" class="empty" role="status">
      Measuring, for about ten seconds. The traces show a test signal meanwhile.
    </p>
    <template v-else-if="measurement">
      <p class="muted small" role="status">In kΩ, highest first. They are saved with {{ targetSessionText }}.</p>
      <ul tabindex="0" aria-label="Impedances">
        <li v-for="[label, kiloohms] in sortedImpedances" :key="label">
          <span class="muted">{{ label }}:</span> <strong>{{ Math.round(kiloohms) }}</strong>
        </li>
      </ul>
    </template>
    <p v-else class="empty">Not measured yet. Net Amps and Cyton amplifiers give impedances.</p>
    <ErrorNotice :message="action.error" />
  </ModalForm>
</template>

<style scoped>
ul {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(5.5rem, 1fr));
  gap: 0.2rem 0.6rem;
  max-height: 45vh;
  padding: 0;
  margin: 0;
  overflow-y: auto;
  list-style: none;
}
</style>
