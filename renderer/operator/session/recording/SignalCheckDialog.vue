<script setup lang="ts">
import ErrorNotice from '#renderer/shared/components/ErrorNotice.vue';
import ModalDialog from '#renderer/shared/components/ModalDialog.vue';
import { connection } from '#renderer/shared/station.ts';
import { useAsyncAction } from '#renderer/shared/use-async-action.ts';
import EegPanel from './EegPanel.vue';
import MiniPlot from './MiniPlot.vue';
import { usePolled } from './use-polled.ts';

const POLL_INTERVAL_MS = 1000;
const LEVELS = {
  good: { text: '✓ Good', tone: 'good' },
  poor: { text: '✕ Poor', tone: 'stress' },
  waiting: { text: '… Wait', tone: '' },
};

const { result, error, refresh } = usePolled(() => connection.call('recording.signalCheck', {}), POLL_INTERVAL_MS);
const action = useAsyncAction();
const markChannel = (stream: string, label: string, isBad: boolean): Promise<boolean> =>
  action.run(() => connection.call('recording.markChannel', { stream, label, isBad }).then(refresh));
</script>

<template>
  <ModalDialog :width-rem="88" closable title="Signal check">
    <template #actions>
      <span class="muted small"
        >Bad channels are saved with the session. Their samples are still recorded, unchanged.</span
      >
    </template>
    <ErrorNotice :message="error || action.error" />
    <p v-if="!result || result.eeg.length + result.body.length === 0" class="empty">
      The check needs a few seconds of EEG, ECG, pulse, skin conductance, breathing or temperature.
    </p>
    <div v-else class="check" :class="{ both: result.eeg.length > 0 && result.body.length > 0 }">
      <div v-if="result.eeg.length > 0" class="stack">
        <EegPanel
          v-for="check in result.eeg"
          :key="check.stream"
          :check="check"
          @mark="(label, isBad) => markChannel(check.stream, label, isBad)"
        />
      </div>
      <ul v-if="result.body.length > 0" class="stack body" aria-label="Body signals">
        <li
          v-for="({ title, level, finding, remedy, trace, durationS, beatsS }, index) in result.body"
          :key="index"
          class="small"
        >
          <p class="row">
            <strong class="grow">{{ title }}</strong>
            <span class="chip" :class="LEVELS[level].tone">{{ LEVELS[level].text }}</span>
          </p>
          <p>
            {{ finding }}{{ remedy ? '.' : '' }} <span class="muted">{{ remedy }}</span>
          </p>
          <MiniPlot
            class="trace"
            :label="`The last ${durationS.toFixed(0)} s of ${title}`"
            :lines="[
              {
                xs: trace.map((_, point) => ((point + 0.5) * durationS) / trace.length),
                ys: trace,
                colour: 'var(--trace)',
              },
            ]"
            :x-range="[0, durationS]"
            :marks="beatsS"
          />
        </li>
      </ul>
    </div>
  </ModalDialog>
</template>

<style scoped>
.both {
  display: grid;
  grid-template-columns: minmax(0, 3fr) minmax(0, 1fr);
  gap: 1.4rem;
}

.body {
  gap: 0.5rem;
  padding: 0;
  list-style: none;
}

.trace {
  height: 2.5rem;
}
</style>
