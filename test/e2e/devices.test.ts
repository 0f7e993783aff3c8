import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { findSeriousViolations } from '#test/support/axe.ts';
import { launchDesktop, skipUnlessElectron } from '#test/support/desktop.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';

/** Checks the page for accessibility, and keeps pictures of it if asked to. */
async function checkAccessibility(page: Page, name: string) {
  expect(await findSeriousViolations(page, name)).toEqual([]);
  for (const colorScheme of process.env.STRESSLAB_SCREENSHOTS ? (['dark', 'light'] as const) : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: join(process.env.STRESSLAB_SCREENSHOTS!, `${name}-${colorScheme}.png`) });
  }
}

test('the device dialogs pass the accessibility check', async (context) => {
  skipUnlessElectron(context);
  await using desktop = await launchDesktop({ studyDirectory: createTemporaryDirectory() });
  const { page } = desktop;
  for (const label of ['Empatica E4', 'OpenBCI Cyton']) {
    await page.getByRole('button', { name: 'Add device' }).click();
    await page.getByRole('combobox', { name: /^Device/ }).selectOption({ label });
    if (label.includes('Cyton')) await checkAccessibility(page, 'add-device');
    await page.getByLabel('Signals from').selectOption('synthetic');
    await page.getByRole('button', { name: 'Connect', exact: true }).click();
  }
  await page.getByText('Battery 80%').waitFor();
  await page.getByRole('button', { name: 'Impedances' }).waitFor();
  await checkAccessibility(page, 'devices');
  await page.getByRole('button', { name: 'Impedances' }).click();
  if (process.env.STRESSLAB_SCREENSHOTS) {
    await page.getByRole('button', { name: 'Measure before' }).click();
    await page.getByText('highest first').waitFor();
  }
  await checkAccessibility(page, 'impedances');
  expect(desktop.errors).toEqual([]);
});
