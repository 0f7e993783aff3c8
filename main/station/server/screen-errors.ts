import type { ScreenRole } from '#core/api/index.ts';
import { deserializeError, type SerializedError } from '#core/base/serialized-error.ts';
import { MAX_REPEAT_COUNT, REPEAT_WINDOW_MS, log } from '#main/platform/log.ts';
import { RateLimiter } from '#main/platform/log/rate-limiter.ts';

// The log limits only identical records, and a screen can report any number of different ones.
const limiter = new RateLimiter<ScreenRole>(MAX_REPEAT_COUNT, REPEAT_WINDOW_MS, (role, suppressedCount) =>
  log.warn('screen.errorsSuppressed', { role, suppressedCount }),
);

export function logScreenError(role: ScreenRole, causes: readonly SerializedError[]): void {
  if (limiter.tryAcquire(role)) log.error('screen.uncaught', { role, error: deserializeError(causes) });
}
