import { rmSync } from 'node:fs';
import { computeQuantile } from '#core/base/statistics.ts';
import { launchFullHdDesktop } from '../desktop.ts';
import { timeReview } from '../review-timing.ts';
import { createMaxRow, createInfoRow, type BenchmarkRow } from '../row.ts';
import { LENGTH_FACTOR, storeStandardRig } from '../standard-rig.ts';

const HOURS = 2 * LENGTH_FACTOR;

/** From an input event in Electron, at 1920 × 1080 with no GPU, to the end of the frame that draws the new traces. */
export async function measure(): Promise<BenchmarkRow[]> {
  const { studyDirectory } = storeStandardRig(3600 * HOURS);
  using cleanup = new DisposableStack();
  cleanup.defer(() => rmSync(studyDirectory, { recursive: true }));
  await using desktop = await launchFullHdDesktop(studyDirectory);
  const { page } = desktop;
  const { studyS: preparingS, openingS, stepsMs } = await timeReview(page, 3600 * HOURS);

  const description = `Review, ${HOURS} h of the standard rig`;
  return [
    createInfoRow(`${description}: build its cache, once, after saving`, preparingS, 's'),
    createMaxRow(`${description}: open`, openingS, 's', 1),
    createMaxRow(`${description}: pan or zoom, median`, computeQuantile(stepsMs, 0.5), 'ms', 50),
    createMaxRow(`${description}: pan or zoom, slowest of ${stepsMs.length}`, Math.max(...stepsMs), 'ms', 50),
  ];
}
