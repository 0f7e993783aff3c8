import { watchEffect } from 'vue';

/** In a browser, holds a wake lock and confirms closing during a recording. The desktop shell does both itself. */
export function useRecordingGuards(isRecording: () => boolean): void {
  watchEffect((onCleanup) => {
    if (window.desktop || !isRecording()) return;
    const abortController = new AbortController();
    // The browser releases the lock whenever the tab is hidden, and may reject the request.
    const requestWakeLock = (): void => {
      navigator.wakeLock.request().then(
        (lock) => abortController.signal.addEventListener('abort', () => void lock.release()),
        () => undefined,
      );
    };
    requestWakeLock();
    document.addEventListener('visibilitychange', requestWakeLock, abortController);
    window.addEventListener('beforeunload', (event) => event.preventDefault(), abortController);
    onCleanup(() => abortController.abort());
  });
}
