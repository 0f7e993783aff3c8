<script setup lang="ts">
import { ref } from 'vue';
import type { SessionSummary } from '#core/session/session-record.ts';
import ReportDialog from './ReportDialog.vue';

defineOptions({ inheritAttrs: false });
defineProps<{ session: SessionSummary }>();
const isOpen = ref(false);
</script>

<template>
  <button v-bind="$attrs" type="button" :disabled="session.endS === null" @click="isOpen = true">Report…</button>
  <ReportDialog v-if="isOpen" :session="session" @close="isOpen = false" />
</template>
