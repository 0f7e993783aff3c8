<script setup lang="ts">
import type { FieldSchema } from '#renderer/shared/field-schema.ts';

defineProps<{ fields: Record<string, FieldSchema>; suggestions?: Record<string, string[]> }>();
const values = defineModel<Record<string, unknown>>({ required: true });
</script>

<template>
  <div class="fields">
    <label v-for="(field, key) in fields" :key="key" class="field" :class="{ wide: field.description }">
      <span>{{ field.title ?? key }}</span>
      <select v-if="field.enum" v-model="values[key]">
        <option v-for="choice in field.enum" :key="choice" :value="choice">{{ choice }}</option>
      </select>
      <input v-else-if="field.type === 'boolean'" v-model="values[key]" type="checkbox" />
      <input v-else-if="field.type === 'string'" v-model="values[key]" :list="`choices-${key}`" spellcheck="false" />
      <input v-else v-model.number="values[key]" type="number" :step="field.type === 'integer' ? 1 : 'any'" required />
      <datalist :id="`choices-${key}`">
        <option v-for="choice in suggestions?.[key]" :key="choice" :value="choice" />
      </datalist>
      <span v-if="field.description" class="muted small">{{ field.description }}</span>
    </label>
  </div>
</template>

<style scoped>
.fields {
  display: grid;
  grid-template-columns: 1fr 1fr;
  gap: 0.7rem;
}

.wide {
  grid-column: 1 / -1;
}

input[type='checkbox'] {
  align-self: start;
}
</style>
