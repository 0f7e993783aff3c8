<script setup lang="ts">
import { storeToRefs } from 'pinia';
import { computed, ref } from 'vue';
import { isRehearsal } from '#core/session/session-record.ts';
import { useUiStore } from '#renderer/shared/ui-store.ts';
import { useStationStore } from '#renderer/shared/station.ts';
import { compareByParticipant, formatSessionTitle } from '#renderer/shared/format.ts';
import { useTrainingStore } from './training-store.ts';

const { state } = useStationStore();
const { savedSessions } = storeToRefs(useStationStore());
const { currentScreen } = storeToRefs(useUiStore());
const training = useTrainingStore();
const { form } = training;
const { availableSessions: sessions } = storeToRefs(training);
const searchText = ref('');
const filteredSessions = computed(() =>
  sessions.value
    .filter(({ participant, title }) =>
      `${participant} ${title}`.toLowerCase().includes(searchText.value.toLowerCase()),
    )
    .sort(compareByParticipant),
);

function selectFilteredSessions(isSelected: boolean): void {
  const ids = filteredSessions.value.map(({ id }) => id);
  form.excludedIds = [...form.excludedIds.filter((id) => !ids.includes(id)), ...(isSelected ? [] : ids)];
}

const selectedIds = computed({
  get: () => training.selectedSessions.map(({ id }) => id),
  set: (ids) => {
    form.excludedIds = sessions.value.flatMap(({ id }) => (ids.includes(id) ? [] : id));
  },
});
</script>

<template>
  <p v-if="savedSessions.length === 0" class="empty">
    {{ state.study ? 'This study has no saved sessions yet.' : 'No study is open.' }}
    <button type="button" class="quiet" @click="currentScreen = state.study ? 'Import' : 'Session'">
      Go to {{ state.study ? 'Import' : 'Session' }}
    </button>
  </p>
  <template v-else>
    <details v-if="sessions.length > 0">
      <summary>{{ selectedIds.length }} of {{ sessions.length }} sessions chosen</summary>
      <div class="row">
        <input
          v-model.trim="searchText"
          type="search"
          class="grow compact"
          placeholder="Participant or protocol"
          aria-label="Show only this participant or protocol"
          @keydown.enter.prevent
        />
        <button type="button" class="quiet compact" aria-label="Choose all shown" @click="selectFilteredSessions(true)">
          All
        </button>
        <button
          type="button"
          class="quiet compact"
          aria-label="Choose none of those shown"
          @click="selectFilteredSessions(false)"
        >
          None
        </button>
      </div>
      <div class="sessions">
        <label v-for="session in filteredSessions" :key="session.id" class="row">
          <input v-model="selectedIds" type="checkbox" :value="session.id" />
          <span>
            {{ formatSessionTitle(session) }}
            <span class="muted small">{{ session.title }}</span>
          </span>
        </label>
        <p v-if="filteredSessions.length === 0" class="muted small">No session matches.</p>
      </div>
    </details>
    <p v-else class="notice small">Every session of this study is a rehearsal. Include them to try training out.</p>
    <label v-if="savedSessions.some(({ origin }) => isRehearsal(origin))" class="row">
      <input v-model="form.includeSimulated" type="checkbox" />Include simulated and replayed sessions
    </label>
  </template>
</template>

<style scoped>
.sessions {
  max-height: 12rem;
  padding: 0.2rem;
  overflow-y: auto;
  overflow-wrap: anywhere;
}
</style>
