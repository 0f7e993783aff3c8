import { rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { EXPORT_FORMATS } from '#core/api/export.ts';
import { runCli } from '#test/support/cli.ts';
import { connectClient } from '#test/support/client.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { launchFullHdDesktop } from '../desktop.ts';
import { timeReview } from '../review-timing.ts';
import { createMaxRow, createInfoRow, measureSeconds, type BenchmarkRow } from '../row.ts';
import { writeDenseEeg, writeWristArchives } from '../scale-inputs.ts';

interface Input {
  name: string;
  manifest: string;
  firstFile: string;
  durationS: number;
}

/** A measurement with a `limit` must stay below it at any input size. The others may grow linearly with the input. */
type Measurements = Record<string, { value: number; unit: string; limit?: number }>;

const CASES: ((directory: string, scale: number) => Input)[] = [
  (directory, scale) => ({
    name: `${2 * scale} h from a wristband`,
    manifest: writeWristArchives(directory, 1, 7200 * scale),
    firstFile: '0.zip',
    durationS: 7200 * scale,
  }),
  (directory, scale) => ({
    name: `${30 * scale} wristband sessions of 5 min`,
    manifest: writeWristArchives(directory, 30 * scale, 300),
    firstFile: '0.zip',
    durationS: 300,
  }),
  (directory, scale) => ({
    name: `${24 * scale} s of 256 channels at 2 kHz`,
    manifest: writeDenseEeg(directory, 24 * scale),
    firstFile: 'eeg.bdf',
    durationS: 24 * scale,
  }),
];

async function measureInput({ manifest, firstFile, durationS }: Input): Promise<Measurements> {
  const measurements: Measurements = {};
  const timeStep = async (step: string, work: () => Promise<unknown>): Promise<void> => {
    measurements[step] = { value: await measureSeconds(work), unit: 's' };
  };
  const directory = dirname(manifest);
  const study = join(directory, 'study');
  const outputDirectory = join(directory, 'export');
  await timeStep('Inspect a file', () => runCli('inspect', join(directory, firstFile)));
  await timeStep('Import', () => runCli('import', '--manifest', manifest, '--study', study));

  await using desktop = await launchFullHdDesktop(study);
  const { page } = desktop;
  const { studyS, openingS, stepsMs } = await timeReview(page, durationS);
  measurements['Review the study for the first time'] = { value: studyS, unit: 's' };
  measurements['Open a session'] = { value: openingS, unit: 's', limit: 1 };
  measurements['Slowest pan or zoom'] = { value: Math.max(...stepsMs), unit: 'ms', limit: 50 };
  await timeStep('Show the Export tab', async () => {
    await page.locator('header').getByRole('button', { name: 'Export' }).click();
    await page.getByText('Export a labelled dataset').waitFor();
  });
  const { call } = await connectClient(page.url());
  for (const { id, name } of EXPORT_FORMATS) {
    await timeStep(`Export ${name}`, () => call('export.run', { format: id, folder: outputDirectory }));
    rmSync(outputDirectory, { recursive: true });
  }
  return measurements;
}

/** Measures each step at the base size and at ten times that size, where it may take ten times as long. */
export async function measure(): Promise<BenchmarkRow[]> {
  const rows: BenchmarkRow[] = [];
  for (const createInput of CASES) {
    const [small, large] = [1, 10].map((scale) => createInput(createTemporaryDirectory(), scale)) as [Input, Input];
    const before = await measureInput(small);
    const after = await measureInput(large);
    for (const [step, { value, unit, limit }] of Object.entries(before)) {
      const name = `${step}, ${small.name}`;
      rows.push(
        limit ? createMaxRow(name, value, unit, limit) : createInfoRow(name, value, unit),
        createMaxRow(`${step}, ${large.name}`, after[step]!.value, unit, limit ?? 10 * value),
      );
    }
    rmSync(dirname(large.manifest), { recursive: true });
  }
  return rows;
}
