import { defineStore } from 'pinia';
import { reactive } from 'vue';
import type { ComputerFacts } from '#core/quality/preflight.ts';

/** The Battery Status API exists in Chromium, but not in Firefox or Safari. */
type NavigatorWithBattery = Navigator & { getBattery?(): Promise<EventTarget & { charging: boolean }> };

/** Preflight inputs that only the browser can read. The console runs on the same computer as the station. */
export const useComputerStore = defineStore('computer', () => {
  const computerFacts = reactive<Omit<ComputerFacts, 'usesSound'>>({
    isOnMains: undefined,
    canStayAwake: window.desktop !== undefined || 'wakeLock' in navigator,
    hasHeardSound: false,
  });

  void (navigator as NavigatorWithBattery).getBattery?.().then((battery) => {
    const updatePowerSource = (): void => {
      computerFacts.isOnMains = battery.charging;
    };
    battery.addEventListener('chargingchange', updatePowerSource);
    updatePowerSource();
  });
  return { computerFacts };
});
