<script setup lang="ts">
import { computed, ref } from 'vue';
import type { SessionQuality } from '#core/review/review-types.ts';
import { TREND_KINDS, computeTrends, type Trend, type TrendKind, type TrendPoint } from '#core/review/trends.ts';
import { formatCount, formatSessionTitle } from '#renderer/shared/format.ts';
import { describeUsableFraction } from './format.ts';

const WIDTH = 400;
const HEIGHT = 36;
const MARGIN = 5;
const MAX_VISIBLE_ROWS = 20;
/** A smaller change in the usable fraction is shown as "steady". */
const MIN_CHANGE = 0.1;
const TREND_TEXTS: Record<TrendKind, { name: string; usable: string; figure: string; empty: string }> = {
  operator: {
    name: 'Operator',
    usable: 'Usable data',
    figure: 'Deviations a session',
    empty: "No session names its operator. Enter the operator's initials under Sensors, before each session.",
  },
  device: { name: 'Device', usable: 'Usable data', figure: 'Gaps a session', empty: 'No session has signals.' },
  electrode: {
    name: 'Electrode',
    usable: 'Sessions not bad',
    figure: 'Impedance, kΩ',
    empty: 'No electrode has been marked bad in a signal check, and no impedances were measured.',
  },
};

const props = defineProps<{ qualities: SessionQuality[] }>();
defineEmits<{ open: [sessionId: number] }>();
const trends = computed(() => TREND_KINDS.map((kind) => ({ kind, rows: computeTrends(kind, props.qualities) })));
const showsAll = ref(false);

const pointToX = ({ sessionIndex }: TrendPoint): number =>
  MARGIN + ((WIDTH - 2 * MARGIN) * (sessionIndex + 0.5)) / props.qualities.length;
const fractionToY = (usable: number): number => HEIGHT - MARGIN - (HEIGHT - 2 * MARGIN) * usable;
const findWorstPoint = ({ points }: Trend): TrendPoint =>
  points.reduce((worst, point) => (point.usable <= worst.usable ? point : worst));

function describeChange({ change }: Trend): { text: string; tone: string } {
  if (Number.isNaN(change)) return { text: 'too few', tone: '' };
  if (Math.abs(change) < MIN_CHANGE) return { text: 'steady', tone: '' };
  const points = Math.round(100 * Math.abs(change));
  return change < 0 ? { text: `↓ ${points} points`, tone: 'warning' } : { text: `↑ ${points} points`, tone: 'good' };
}
</script>

<template>
  <section v-for="{ kind, rows } in trends" :key="kind" class="card stack">
    <h2>By {{ kind }}</h2>
    <p v-if="rows.length === 0" class="empty">{{ TREND_TEXTS[kind].empty }}</p>
    <table v-else>
      <thead>
        <tr>
          <th>{{ TREND_TEXTS[kind].name }}, worst first</th>
          <th class="narrow">Sessions</th>
          <th>{{ TREND_TEXTS[kind].usable }}</th>
          <th>{{ TREND_TEXTS[kind].figure }}</th>
          <th :style="{ width: `${WIDTH}px` }">Each session, from first to last (0 to 100%)</th>
          <th>Later half</th>
          <th>Worst session</th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="trend in showsAll ? rows : rows.slice(0, MAX_VISIBLE_ROWS)" :key="trend.name">
          <th scope="row">{{ trend.name }}</th>
          <td>{{ trend.points.length }}</td>
          <td>
            <span class="chip" :class="describeUsableFraction(trend.usable).tone">{{
              describeUsableFraction(trend.usable).text
            }}</span>
          </td>
          <td>{{ Number.isNaN(trend.figure) ? '–' : trend.figure.toFixed(1) }}</td>
          <td>
            <svg :viewBox="`0 0 ${WIDTH} ${HEIGHT}`" aria-hidden="true">
              <rect :width="WIDTH" :height="HEIGHT" rx="4" />
              <circle
                v-for="point in trend.points"
                :key="point.sessionIndex"
                :class="describeUsableFraction(point.usable).tone"
                :cx="pointToX(point)"
                :cy="fractionToY(point.usable)"
                r="3.5"
                @click="$emit('open', point.summary.id)"
              >
                <title>{{ formatSessionTitle(point.summary) }}: {{ describeUsableFraction(point.usable).text }}</title>
              </circle>
            </svg>
          </td>
          <td>
            <span class="chip" :class="describeChange(trend).tone">{{ describeChange(trend).text }}</span>
          </td>
          <td>
            <button
              v-if="findWorstPoint(trend).usable < 0.995"
              class="quiet compact"
              @click="$emit('open', findWorstPoint(trend).summary.id)"
            >
              {{ formatSessionTitle(findWorstPoint(trend).summary) }}
            </button>
          </td>
        </tr>
      </tbody>
    </table>
    <label v-if="rows.length > MAX_VISIBLE_ROWS" class="row">
      <input v-model="showsAll" type="checkbox" />Show all {{ formatCount(rows.length, kind) }}
    </label>
  </section>
</template>

<style scoped>
table {
  table-layout: fixed;
}

th,
td {
  padding-block: 0.3rem;
}

tbody th {
  color: inherit;
}

.narrow {
  width: 6rem;
}

svg {
  display: block;
}

rect {
  fill: var(--page);
}

circle {
  fill: var(--tone);
  cursor: pointer;
}
</style>
