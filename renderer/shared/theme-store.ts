import { usePreferredDark } from '@vueuse/core';
import { defineStore } from 'pinia';
import { ref, watch, watchEffect } from 'vue';

/** Applies the light or dark theme to the document. */
export const useThemeStore = defineStore('theme', () => {
  const prefersDark = usePreferredDark();
  /** The operator can override it until the system preference next changes. */
  const isDark = ref(prefersDark.value);
  watch(prefersDark, (value) => {
    isDark.value = value;
  });
  // Synchronous, so that canvases that redraw on `isDark` read the new CSS variables.
  watchEffect(
    () => {
      document.documentElement.dataset.theme = isDark.value ? 'dark' : 'light';
    },
    { flush: 'sync' },
  );
  return { isDark };
});
