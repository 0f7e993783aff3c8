<script setup lang="ts">
import { computed, ref } from 'vue';
import { getStreamTitle } from '#core/signal/stream.ts';
import { MIN_SENSOR_RATE_HZ } from '#core/tasks/photodiode.ts';
import ErrorNotice from '#renderer/shared/components/ErrorNotice.vue';
import { connection, useStationStore } from '#renderer/shared/station.ts';
import { useAsyncAction } from '#renderer/shared/use-async-action.ts';

const { state } = useStationStore();
const action = useAsyncAction();
const sensor = ref<{ streamId: number; channel: number }>();
const streams = computed(() => state.streams.filter(({ rateHz }) => rateHz >= MIN_SENSOR_RATE_HZ));
const formatMilliseconds = (seconds: number): string => `${(1000 * seconds).toFixed(1)} ms`;
</script>

<template>
  <section class="field">
    <div class="row">
      <h3>Display delay</h3>
      <span v-if="state.displayDelay" class="chip good">
        {{ formatMilliseconds(state.displayDelay.delayS) }}, spread
        {{ formatMilliseconds(state.displayDelay.spreadS) }}, on
        {{ state.displayDelay.measuredAt.slice(0, 10) }}
      </span>
      <span v-else class="chip">Not measured, so none is applied</span>
      <button
        v-if="state.displayDelay"
        type="button"
        class="quiet compact"
        @click="action.run(() => connection.call('display.forget', {}))"
      >
        Forget
      </button>
    </div>
    <ol class="muted small">
      <li>Open the participant's screen, full screen, on the display that the study uses.</li>
      <li>
        Tape a photodiode over its bottom left corner, and plug it into a live device of {{ MIN_SENSOR_RATE_HZ }} Hz or
        more.
      </li>
      <li>Choose its channel. The corner flashes for about 10 s. Measure again after changing the display.</li>
    </ol>
    <div class="row">
      <select v-model="sensor" class="grow" aria-label="Photodiode channel" :disabled="streams.length === 0">
        <optgroup v-for="stream in streams" :key="stream.id" :label="getStreamTitle(stream)">
          <option
            v-for="({ label }, channel) in stream.channels"
            :key="channel"
            :value="{ streamId: stream.id, channel }"
          >
            {{ label }}
          </option>
        </optgroup>
      </select>
      <button
        type="button"
        :disabled="!sensor || action.busy"
        @click="action.run(() => connection.call('display.measure', sensor!))"
      >
        {{ action.busy ? 'Measuring…' : 'Measure' }}
      </button>
    </div>
    <ErrorNotice :message="action.error" />
  </section>
</template>

<style scoped>
ol {
  padding-left: 1.2rem;
}
</style>
