import { useTimeoutFn } from '@vueuse/core';
import { onScopeDispose, ref, shallowRef, type Ref } from 'vue';
import { getErrorMessage } from '#core/base/errors.ts';

export interface Polled<T> {
  result: Ref<T | undefined>;
  error: Ref<string>;
  refresh: () => Promise<void>;
}

/** Calls `request` again `intervalMs` after each response until the scope is disposed. Stale responses are ignored. */
export function usePolled<T>(request: () => Promise<T | undefined>, intervalMs: number): Polled<T> {
  const result = shallowRef<T>();
  const error = ref('');
  const timeout = useTimeoutFn(() => void refresh(), intervalMs, { immediate: false });
  let latestRequestId = 0;

  async function refresh(): Promise<void> {
    latestRequestId++;
    const requestId = latestRequestId;
    timeout.stop();
    const response = await request().then(
      (value) => ({ value, errorMessage: '' }),
      (cause: unknown) => ({ value: undefined, errorMessage: getErrorMessage(cause) }),
    );
    if (requestId !== latestRequestId) return;
    result.value = response.value;
    error.value = response.errorMessage;
    timeout.start();
  }

  void refresh();
  onScopeDispose(() => latestRequestId++);
  return { result, error, refresh };
}
