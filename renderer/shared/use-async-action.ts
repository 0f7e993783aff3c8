import { reactive } from 'vue';
import { getErrorMessage } from '#core/base/errors.ts';

export interface AsyncActionState {
  busy: boolean;
  /** The error message of the latest run; empty if it succeeded. */
  error: string;
  run(operation: () => unknown): Promise<boolean>;
}

/** Tracks an async operation's busy state and error message. `run` resolves to whether it succeeded. */
export function useAsyncAction(): AsyncActionState {
  const action: AsyncActionState = reactive({
    busy: false,
    error: '',
    async run(operation: () => unknown) {
      action.busy = true;
      action.error = '';
      try {
        await operation();
        return true;
      } catch (error) {
        action.error = getErrorMessage(error);
        return false;
      } finally {
        action.busy = false;
      }
    },
  });
  return action;
}
