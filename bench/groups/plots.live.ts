import { setTimeout as sleep } from 'node:timers/promises';
import { launchFullHdDesktop } from '../desktop.ts';
import { measureFrames } from '../frames.ts';
import { createMinRow, createMaxRow } from '../row.ts';

const MEASURE_MS = 15_000;

/** A rehearsal through the real drivers, in Electron at 1920 × 1080 with no GPU, while the EEG models estimate. */
export async function measure() {
  await using desktop = await launchFullHdDesktop();
  const { page } = desktop;
  await page.getByRole('button', { name: 'Rehearse' }).click();
  await page.getByText('● Recording').waitFor();
  await page.keyboard.press('ArrowRight');
  await sleep(12_000);
  await page.keyboard.press('ArrowRight');
  await page.getByRole('rowheader', { name: 'EEG CNN' }).waitFor();
  const { fps, ageMs } = await measureFrames(page, MEASURE_MS);
  return [
    createMinRow('Live view: frame rate', fps, 'fps', 55),
    createMaxRow('Live view: age of the newest EEG sample, 99th percentile', ageMs, 'ms', 100),
  ];
}
