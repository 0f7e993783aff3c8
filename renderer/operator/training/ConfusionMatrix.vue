<script setup lang="ts">
import { computed } from 'vue';
import type { ModelReport } from '#core/training/report.ts';
import { computeSum } from '#core/base/statistics.ts';

const props = defineProps<{ report: ModelReport }>();
const predictedClasses = computed(() => [...props.report.classes, ...(props.report.coverage < 1 ? ['withheld'] : [])]);
const getCellColour = (row: number[], columnIndex: number): string =>
  `color-mix(in srgb, var(--accent) ${(35 * row[columnIndex]!) / (computeSum(row) || 1)}%, var(--surface))`;
</script>

<template>
  <figure>
    <figcaption>Confusion matrix</figcaption>
    <table class="small">
      <thead>
        <tr>
          <th scope="col">Truly</th>
          <th v-for="answer in predictedClasses" :key="answer" scope="col">
            {{ answer === 'withheld' ? answer : `said ${answer}` }}
          </th>
        </tr>
      </thead>
      <tbody>
        <tr v-for="(row, classIndex) in report.confusion" :key="classIndex">
          <th scope="row">{{ report.classes[classIndex] }}</th>
          <td v-for="(_, answer) in predictedClasses" :key="answer" :style="{ background: getCellColour(row, answer) }">
            {{ row[answer] }}
          </td>
        </tr>
      </tbody>
    </table>
  </figure>
</template>

<style scoped>
th,
td {
  padding-inline: 0.3rem;
}

td,
thead th + th {
  text-align: center;
}
</style>
