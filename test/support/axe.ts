import axe from 'axe-core';
import type { Page } from 'playwright-core';

export async function findSeriousViolations(page: Page, screenName: string) {
  await page.waitForTimeout(400);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => (window as unknown as { axe: typeof axe }).axe.run());
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  return serious.map(
    ({ id, nodes }) => `${screenName}: ${id} in ${nodes[0]!.html.slice(0, 120)} (${nodes[0]!.any[0]?.message ?? ''})`,
  );
}
