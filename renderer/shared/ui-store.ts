import { defineStore } from 'pinia';
import { ref } from 'vue';

export const useUiStore = defineStore('ui', () => {
  /** The name of the console's active tab. */
  const currentScreen = ref('Session');
  const openDialogCount = ref(0);
  return { currentScreen, openDialogCount };
});
