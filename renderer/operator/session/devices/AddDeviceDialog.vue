<script setup lang="ts">
import { useIntervalFn } from '@vueuse/core';
import { computed, ref, watch } from 'vue';
import type { LslStream } from '#core/api/devices.ts';
import ModalForm from '#renderer/shared/components/ModalForm.vue';
import PathField from '#renderer/shared/components/PathField.vue';
import SchemaFields from '#renderer/shared/components/SchemaFields.vue';
import { getDefaultValues, getSchemaFields } from '#renderer/shared/field-schema.ts';
import { connection, useStationStore } from '#renderer/shared/station.ts';

const DISCOVERY_INTERVAL_MS = 1000;

const { state } = useStationStore();
const kindId = ref(state.deviceKinds[0]!.id);
const source = ref<'hardware' | 'synthetic' | 'file'>('hardware');
const file = ref('');
const republish = ref(false);
const settings = ref<Record<string, unknown>>({});
const lslStreams = ref<LslStream[]>([]);
const serialPorts = ref<string[]>([]);
const selectedStream = ref<Pick<LslStream, 'name' | 'sourceId' | 'host'>>();

const kind = computed(() => state.deviceKinds.find(({ id }) => id === kindId.value)!);
const allFields = computed(() => Object.entries(getSchemaFields(kind.value.settingsSchema)));
const usesLsl = computed(() => allFields.value.some(([, field]) => field.lslField));
const fields = computed(() => Object.fromEntries(allFields.value.filter(([, field]) => !field.lslField)));
const suggestions = computed(() =>
  Object.fromEntries(allFields.value.map(([key, field]) => [key, field.serialField ? serialPorts.value : []])),
);
watch(
  fields,
  () => {
    settings.value = getDefaultValues(fields.value);
  },
  { immediate: true },
);

async function discoverDevices(): Promise<void> {
  // Errors are ignored: ConsoleApp reports a lost connection.
  const discovery = await connection.call('devices.discover', {}).catch(() => undefined);
  if (discovery) {
    lslStreams.value = discovery.lslStreams;
    serialPorts.value = discovery.serialPorts;
  }
}
useIntervalFn(() => void discoverDevices(), DISCOVERY_INTERVAL_MS, { immediateCallback: true });

async function addDevice(): Promise<void> {
  if (source.value !== 'hardware') {
    return connection.call('devices.add', {
      kind: kindId.value,
      republish: republish.value && !usesLsl.value,
      emulator: { file: source.value === 'file' ? file.value : undefined },
    });
  }
  if (usesLsl.value && !selectedStream.value) throw new Error('Choose one of the streams that were found.');
  return connection.call('devices.add', {
    kind: kindId.value,
    republish: republish.value && !usesLsl.value,
    settings: { ...settings.value, ...(usesLsl.value && selectedStream.value) },
  });
}
</script>

<template>
  <ModalForm title="Add a device" submit-label="Connect" :submit="addDevice">
    <label class="field">
      <span>Device</span>
      <select v-model="kindId">
        <option v-for="deviceKind in state.deviceKinds" :key="deviceKind.id" :value="deviceKind.id">
          {{ deviceKind.name }}
        </option>
      </select>
      <span class="muted small">{{ kind.summary }}</span>
    </label>
    <label class="field">
      <span>Signals from</span>
      <select v-model="source">
        <option value="hardware">The real device</option>
        <option value="synthetic">An emulator with a simulated participant</option>
        <option v-if="kind.playsFile" value="file">An emulator that plays a file</option>
      </select>
    </label>
    <PathField v-if="source === 'file'" v-model="file" :label="`File to play: ${kind.playsFile}`" kind="file" />
    <template v-if="source === 'hardware'">
      <div v-if="usesLsl" class="field" role="radiogroup" aria-label="LSL streams">
        <p v-if="lslStreams.length === 0" class="empty">
          Looking for LSL streams… Start the program that sends yours. If it is on another computer, cancel and change
          the LSL setting.
        </p>
        <label
          v-for="{ name, sourceId, host, channelCount, rateHz } in lslStreams"
          :key="`${name} ${sourceId} ${host}`"
          class="row"
        >
          <input v-model="selectedStream" type="radio" name="stream" :value="{ name, sourceId, host }" />
          <span>
            <strong>{{ name }}</strong>
            <span class="muted small">{{ channelCount }} channels, {{ rateHz }} Hz, on {{ host }} {{ sourceId }}</span>
          </span>
        </label>
      </div>
      <SchemaFields v-model="settings" :fields="fields" :suggestions="suggestions" />
    </template>
    <label v-if="!usesLsl && state.lsl?.available" class="row">
      <input v-model="republish" type="checkbox" />Also publish it on LSL, for other programs
    </label>
  </ModalForm>
</template>
