import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { computeMedian } from '#core/base/statistics.ts';
import { ROOT } from '#test/support/data.ts';
import { launchDesktop } from '#test/support/desktop.ts';
import { measureLaunchS } from '../desktop.ts';
import { createMaxRow, measureSeconds } from '../row.ts';

const LAUNCHER = join(ROOT, 'build/stresslab.js');
const RUN_COUNT = 5;

async function computeMedianS(measureS: () => Promise<number>) {
  const durationsS: number[] = [];
  for (let run = 0; run < RUN_COUNT; run++) durationsS.push(await measureS());
  return computeMedian(durationsS);
}

export async function measure() {
  const commandS = await computeMedianS(() =>
    measureSeconds(() => execFileSync(process.execPath, [LAUNCHER, 'protocols'])),
  );
  const consoleS = await computeMedianS(async () => {
    await using desktop = await launchDesktop();
    return await measureLaunchS(desktop);
  });
  return [
    createMaxRow('`stresslab protocols` answers', commandS, 's', 0.5),
    createMaxRow('Launch to a usable console', consoleS, 's', 2),
  ];
}
