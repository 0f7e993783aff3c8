import type { Page } from 'playwright-core';
import { computeQuantile } from '#core/base/statistics.ts';

/** Measures the live plots for `durationMs`. `ageMs` is the 99th percentile age of the first lane's newest sample. */
export async function measureFrames(page: Page, durationMs: number) {
  const agesS = await page.evaluate(async (timeoutMs) => {
    const ages: number[] = [];
    document.addEventListener('drawn', (event) => ages.push((event as CustomEvent).detail.ageS), {
      capture: true,
      signal: AbortSignal.timeout(timeoutMs),
    });
    await new Promise((resolve) => setTimeout(resolve, timeoutMs));
    return ages.filter(Number.isFinite);
  }, durationMs);
  return { fps: agesS.length / (durationMs / 1000), ageMs: 1000 * computeQuantile(agesS, 0.99) };
}
