<script setup lang="ts">
import { ref, useId } from 'vue';
import type { PathKind } from '#core/api/desktop.ts';

/** `either` gets two buttons, because only macOS has one dialog for both kinds. */
defineProps<{ label: string; kind: PathKind | 'either' }>();
const path = defineModel<string>({ required: true });
const id = useId();
const { desktop } = window;
const isBrowsing = ref(false);

async function browseForPath(kind: PathKind): Promise<void> {
  if (!desktop || isBrowsing.value) return;
  isBrowsing.value = true;
  try {
    path.value = (await desktop.choosePath(kind, path.value)) ?? path.value;
  } finally {
    isBrowsing.value = false;
  }
}
</script>

<template>
  <div class="field">
    <label :for="id">{{ label }}</label>
    <div class="row">
      <input :id="id" v-model="path" class="grow" required spellcheck="false" />
      <template v-if="desktop && kind === 'either'">
        <button type="button" @click="browseForPath('file')">File…</button>
        <button type="button" @click="browseForPath('directory')">Folder…</button>
      </template>
      <button v-else-if="desktop && kind !== 'either'" type="button" @click="browseForPath(kind)">Browse…</button>
      <slot />
    </div>
  </div>
</template>
