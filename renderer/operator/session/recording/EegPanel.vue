<script setup lang="ts">
import { computed, ref } from 'vue';
import { compareBySeverity } from '#core/quality/eeg-check.ts';
import type { EegCheck } from '#core/quality/signal-check.ts';
import { computeMedian } from '#core/base/statistics.ts';
import { useStationStore } from '#renderer/shared/station.ts';
import { FAULT_STYLES } from './fault-styles.ts';
import MiniPlot from './MiniPlot.vue';
import ScalpMap from './ScalpMap.vue';

const SPECTRUM_DB: [number, number] = [-30, 40];

const props = defineProps<{ check: EegCheck }>();
const emit = defineEmits<{ mark: [label: string, isBad: boolean] }>();
const { state } = useStationStore();
const selectedLabel = ref('');

const rankedElectrodes = computed(() => props.check.electrodes.toSorted(compareBySeverity));
const selected = computed(
  () => rankedElectrodes.value.find(({ label }) => label === selectedLabel.value) ?? rankedElectrodes.value[0]!,
);
const kiloohms = computed(() => state.impedances.findLast(({ device }) => device === props.check.device)?.kiloohms);
/** Good channels stay in channel order, so that their rows do not move under the pointer. */
const rows = computed(() => [
  ...rankedElectrodes.value.filter(({ fault }) => fault),
  ...props.check.electrodes.filter(({ fault }) => !fault),
]);
const goodCount = computed(() => rankedElectrodes.value.filter(({ fault }) => !fault).length);
const spectrum = computed(() => {
  const xs = selected.value.spectrumDb.map((_, index) => index + 1);
  const medianSpectrumDb = xs.map((_, bin) =>
    computeMedian(props.check.electrodes.map(({ spectrumDb }) => spectrumDb[bin]!)),
  );
  return {
    lines: [
      { xs, ys: medianSpectrumDb, colour: 'var(--muted)', isDashed: true },
      { xs, ys: selected.value.spectrumDb, colour: 'var(--accent)' },
    ],
    xRange: [0, xs.length] as [number, number],
    ticks: xs.filter((x) => x % 10 === 0 && x < xs.length).map((x) => ({ x, caption: `${x} Hz` })),
  };
});
</script>

<template>
  <section class="eeg" :aria-label="check.stream">
    <div class="stack">
      <div class="row">
        <h3>{{ check.stream }}</h3>
        <span class="chip" :class="goodCount === rankedElectrodes.length ? 'good' : 'warning'"
          >{{ goodCount }} of {{ rankedElectrodes.length }} good</span
        >
      </div>
      <ScalpMap
        :electrodes="check.electrodes"
        :model-value="selected.label"
        @update:model-value="selectedLabel = $event"
      />
      <p class="row wrap small legend">
        <span v-for="{ letter, name, colour } in FAULT_STYLES" :key="name"
          ><b :style="{ color: colour }">{{ letter }}</b> {{ name }}</span
        >
        <span>■ Saved as bad</span>
      </p>
    </div>
    <div class="stack">
      <div class="rows small" tabindex="0" role="group" aria-label="Electrodes, worst first">
        <table>
          <thead>
            <tr>
              <th>Bad</th>
              <th>Electrode</th>
              <th>Finding</th>
              <th>µV</th>
              <th v-if="kiloohms">kΩ</th>
            </tr>
          </thead>
          <tbody>
            <tr
              v-for="{ label, fault, isBad, microvolts, mainsMicrovolts, bridgedTo } in rows"
              :key="label"
              :class="{ selected: label === selected.label }"
            >
              <td>
                <input
                  type="checkbox"
                  :checked="isBad"
                  :aria-label="`${label} is bad`"
                  @change="emit('mark', label, !isBad)"
                />
              </td>
              <td>
                <button class="quiet compact" @click="selectedLabel = label">{{ label }}</button>
              </td>
              <td v-if="fault">
                <strong>
                  {{ FAULT_STYLES[fault].name }}{{ fault === 'bridged' ? ` to ${bridgedTo.slice(0, 3).join(', ')}` : ''
                  }}{{ fault === 'mains' ? ` ${mainsMicrovolts.toFixed(0)} µV` : '' }}.
                </strong>
                <span class="muted">{{ FAULT_STYLES[fault].suggestedAction }}</span>
              </td>
              <td v-else class="muted">Good</td>
              <td>{{ microvolts.toFixed(0) }}</td>
              <td v-if="kiloohms">{{ kiloohms[label]?.toFixed(0) ?? '–' }}</td>
            </tr>
          </tbody>
        </table>
      </div>
      <p class="small">
        <strong>Spectrum of {{ selected.label }}</strong>
        <span class="muted">, {{ SPECTRUM_DB[0] }} to {{ SPECTRUM_DB[1] }} dB. Dashed: the median of all.</span>
      </p>
      <MiniPlot class="spectrum" :label="`Spectrum of ${selected.label}`" v-bind="spectrum" :y-range="SPECTRUM_DB" />
    </div>
  </section>
</template>

<style scoped>
.eeg {
  display: grid;
  grid-template-columns: minmax(0, 8fr) minmax(0, 7fr);
  gap: 1rem;
}

.rows {
  height: 23rem;
  overflow-y: auto;
}

thead {
  position: sticky;
  top: 0;
  background: var(--surface);
}

th,
td {
  padding: 0.1rem 0.4rem;
}

.selected {
  background: var(--raised);
}

.legend {
  justify-content: center;
}

.spectrum {
  height: 10rem;
}
</style>
