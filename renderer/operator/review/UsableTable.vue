<script setup lang="ts">
import { storeToRefs } from 'pinia';
import { computed, ref } from 'vue';
import type { SessionQuality } from '#core/review/review-types.ts';
import type { TimeInterval } from '#core/base/time-interval.ts';
import { getCountedPhases, computeUsableFraction } from '#core/review/summary.ts';
import { computeSum } from '#core/base/statistics.ts';
import { isRehearsal, type SessionSummary } from '#core/session/session-record.ts';
import { formatSessionTitle } from '#renderer/shared/format.ts';
import { useReviewStore } from './review-store.ts';
import { describeUsableFraction, formatClockError } from './format.ts';
import SessionReport from './SessionReport.vue';

const props = defineProps<{ sessions: SessionSummary[]; qualities: SessionQuality[] }>();
defineEmits<{ open: [sessionId: number, range?: TimeInterval] }>();
const { isBlind } = storeToRefs(useReviewStore());
const selectedLayout = ref<'signal' | 'phase'>('signal');
const layout = computed(() => (isBlind.value ? 'signal' : selectedLayout.value));
const signal = ref('');
const isFiltered = ref(false);
const reportQuality = ref<SessionQuality>();

const hasRealSessions = computed(() => props.sessions.some(({ origin }) => !isRehearsal(origin)));
const signals = computed(() => [
  ...new Set(props.qualities.flatMap(({ phases }) => Object.keys(phases[0]?.usable ?? {}))),
]);
const columns = computed(() =>
  layout.value === 'signal'
    ? signals.value
    : [
        ...new Set(
          props.qualities.flatMap(({ phases }) => phases.filter(({ counts }) => counts).map(({ phase }) => phase)),
        ),
      ],
);

/** Builds one table cell. `range` is the phase with the lowest usable fraction, which a click opens. */
function buildCell(
  quality: SessionQuality,
  column: string,
): { text: string; tone: string; title: string; range: TimeInterval } | undefined {
  const countedPhases = quality.phases.filter(({ counts }) => counts);
  const signalNames = Object.keys(quality.phases[0]?.usable ?? {});
  const isBySignal = layout.value === 'signal';
  const phases = isBySignal ? getCountedPhases(quality.phases) : countedPhases.filter(({ phase }) => phase === column);
  const names = signalNames.filter((name) => (isBySignal ? name === column : !signal.value || name === signal.value));
  const [worstSignal] = names.sort(
    (left, right) => computeUsableFraction(phases, left) - computeUsableFraction(phases, right),
  );
  if (worstSignal === undefined || phases.length === 0) return undefined;
  const range = phases.reduce((worstPhase, phase) =>
    phase.usable[worstSignal]! < worstPhase.usable[worstSignal]! ? phase : worstPhase,
  );
  return {
    ...describeUsableFraction(computeUsableFraction(phases, worstSignal)),
    title: `Open ${worstSignal} ${isBlind.value ? 'at its worst' : `in ${range.phase}`}`,
    range,
  };
}

const rows = computed(() => {
  const byId = new Map(props.qualities.map((quality) => [quality.summary.id, quality]));
  return props.sessions
    .map((session) => ({ session, quality: byId.get(session.id) }))
    .filter(({ quality }) => !isFiltered.value || (quality && requiresReview(quality)));
});
const buildCells = (quality: SessionQuality | undefined): ReturnType<typeof buildCell>[] =>
  columns.value.map((column) => quality && buildCell(quality, column));
const requiresReview = (quality: SessionQuality): boolean =>
  quality.deviations.length + countGaps(quality) > 0 ||
  buildCells(quality).some((cell) => cell && cell.tone !== 'good');
const countGaps = ({ devices }: SessionQuality): number => computeSum(devices.map(({ gapCount }) => gapCount));
</script>

<template>
  <section class="card stack">
    <div class="row wrap">
      <h2>Usable data</h2>
      <span v-if="!hasRealSessions" class="chip warning">rehearsals only</span>
      <span class="muted small grow">Labelled time without gaps, artefacts, flat signal or implausible beats.</span>
      <label class="row"><input v-model="isFiltered" type="checkbox" />Only with problems</label>
      <template v-if="!isBlind">
        <label class="row"><input v-model="selectedLayout" type="radio" name="layout" value="signal" />By signal</label>
        <label class="row"><input v-model="selectedLayout" type="radio" name="layout" value="phase" />By phase</label>
      </template>
      <select v-if="layout === 'phase'" v-model="signal" class="compact" aria-label="Signal">
        <option value="">Worst signal</option>
        <option v-for="name in signals" :key="name">{{ name }}</option>
      </select>
    </div>
    <div class="scroller">
      <table>
        <thead>
          <tr>
            <th>Session</th>
            <th v-if="!isBlind"><span class="visually-hidden">Report</span></th>
            <th v-for="column in columns" :key="column">{{ column }}</th>
            <th>Gaps</th>
            <th>Clock error, ms</th>
            <th>Saliva off time</th>
            <th>Deviations</th>
          </tr>
        </thead>
        <tbody>
          <tr
            v-for="{ session, quality } in rows"
            :key="session.id"
            v-memo="[session, quality, columns.join(), signal, isBlind, hasRealSessions]"
          >
            <th scope="row">
              <button class="quiet compact" @click="$emit('open', session.id)">
                {{ formatSessionTitle(session) }}
              </button>
              <span v-if="hasRealSessions && isRehearsal(session.origin)" class="chip warning">{{
                session.origin
              }}</span>
              <span v-if="quality?.withdrawn" class="chip stress">withdrawn</span>
            </th>
            <td v-if="!isBlind">
              <button
                v-if="quality"
                class="quiet compact"
                :aria-label="`Report for ${formatSessionTitle(session)}`"
                @click="reportQuality = quality"
              >
                Report
              </button>
            </td>
            <td v-for="(cell, index) in buildCells(quality)" :key="index">
              <button
                v-if="cell"
                class="chip share"
                :class="cell.tone"
                :title="cell.title"
                @click="$emit('open', session.id, cell.range)"
              >
                {{ cell.text }}
              </button>
              <span v-else class="muted">{{ quality ? '–' : '…' }}</span>
            </td>
            <td>{{ quality && countGaps(quality) }}</td>
            <td>{{ quality?.syncErrorS === undefined ? '–' : formatClockError(quality.syncErrorS) }}</td>
            <td>{{ quality?.untimelySamples }}</td>
            <td>{{ quality?.deviations.length }}</td>
          </tr>
        </tbody>
      </table>
      <p v-if="rows.length === 0" class="empty">No session has a gap, a deviation or a share under 90%.</p>
    </div>
    <SessionReport v-if="reportQuality" :quality="reportQuality" @close="reportQuality = undefined" />
  </section>
</template>

<style scoped>
.scroller {
  position: relative;
  max-height: calc(100vh - 13.5rem);
  overflow: auto;
}

th,
td {
  padding: 0.2rem 0.4rem;
}

thead th {
  position: sticky;
  top: 0;
  background: var(--surface);
  box-shadow: 0 1px var(--line);
  vertical-align: bottom;
  font-size: 0.87rem;
}

tbody th {
  white-space: nowrap;
}

.share {
  min-width: 3.6rem;
  min-height: 1.8rem;
  border: 0;
  border-radius: 0.3rem;
}
</style>
