<script setup lang="ts">
import { encode } from 'uqr';
import { computed } from 'vue';

const props = defineProps<{ text: string }>();
const code = computed(() => encode(props.text, { ecc: 'M', border: 3 }));
const path = computed(() =>
  code.value.data.flatMap((row, y) => row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : ''))).join(''),
);
</script>

<template>
  <svg
    :viewBox="`0 0 ${code.size} ${code.size}`"
    role="img"
    :aria-label="`QR code for ${text}`"
    shape-rendering="crispEdges"
  >
    <rect :width="code.size" :height="code.size" fill="#fff" />
    <path :d="path" fill="#000" />
  </svg>
</template>
