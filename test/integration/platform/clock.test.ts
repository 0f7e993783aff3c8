import { expect, test } from 'vitest';
import { SleepDetector } from '#main/platform/clock.ts';

test('a suspend that stops the monotonic clock is distinguished from a change of date', () => {
  const now = { monotonicS: 0, wallS: 1e9, uptimeS: 50 };
  const watch = new SleepDetector({
    monotonicS: () => now.monotonicS,
    wallS: () => now.wallS,
    uptimeS: () => now.uptimeS,
  });
  now.wallS += 3600;
  expect(watch.detectSleep()).toBeUndefined();
  now.wallS += 90;
  now.uptimeS += 90;
  expect(watch.detectSleep()).toEqual({ sleptS: 90, missedS: 90 });
});
