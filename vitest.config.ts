import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/setup.ts'],
    // The verbose reporter prints why a test was skipped.
    reporters: ['verbose'],
    // Most tests wait on real time, so two at once fit even on two cores. More would starve those that watch a clock.
    maxWorkers: 2,
    testTimeout: 120_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true, poll: { timeout: 20_000 } },
  },
});
