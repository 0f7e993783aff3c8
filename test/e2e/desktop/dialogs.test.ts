import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { findProgram, skipUnlessInstalled } from '#test/support/data.ts';
import { launchDesktop, skipUnlessElectron } from '#test/support/desktop.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';

type Desktop = Awaited<ReturnType<typeof launchDesktop>>;

const clickButton = ({ page }: Desktop, name: string) => page.getByRole('button', { name, exact: true }).click();

async function openTubeLabels(desktop: Desktop) {
  await desktop.page.getByLabel('New participant ID').fill('P10');
  await clickButton(desktop, 'Add');
  await desktop.page.getByLabel('Protocol', { exact: true }).selectOption('tsst-classic');
  await clickButton(desktop, 'Tube labels…');
}

beforeEach(skipUnlessElectron);

test('the directory dialog chooses a study', async () => {
  const studyDirectory = createTemporaryDirectory();
  await using desktop = await launchDesktop();
  await clickButton(desktop, 'Browse…');
  await desktop.submitFileDialog('Choose a folder', studyDirectory);
  await expect.poll(() => desktop.page.getByLabel('Study folder').inputValue()).toBe(studyDirectory);
  await clickButton(desktop, 'Open or create');
  await expect.poll(() => existsSync(join(studyDirectory, 'study.db'))).toBe(true);
});

test('the file dialog chooses a recording to import', async () => {
  const recordingPath = join(createTemporaryDirectory(), 'P01 pulse.csv');
  writeFileSync(recordingPath, 'time,BVP\n0,1\n0.5,2\n1,3\n');
  await using desktop = await launchDesktop({ studyDirectory: createTemporaryDirectory() });
  await clickButton(desktop, 'Import');
  await clickButton(desktop, 'File…');
  await desktop.submitFileDialog('Choose a file', recordingPath);
  await expect.poll(() => desktop.page.getByLabel('Or give a file').inputValue()).toBe(recordingPath);
});

test('diagnostics are saved to the chosen path', async () => {
  const outputPath = join(createTemporaryDirectory(), 'support.json');
  await using desktop = await launchDesktop();
  await clickButton(desktop, 'Help');
  await clickButton(desktop, 'Save diagnostics');
  await desktop.submitFileDialog('Save as', outputPath);
  await desktop.page.getByText(`Saved as ${outputPath}`).waitFor();
  const { electron } = JSON.parse(readFileSync(outputPath, 'utf8'));
  expect(electron).toBe(await desktop.app.evaluate(() => process.versions.electron));
});

test('a cancelled save is not reported as saved', async () => {
  await using desktop = await launchDesktop();
  const { page, xServer } = desktop;
  await clickButton(desktop, 'Help');
  await clickButton(desktop, 'Save diagnostics');
  await xServer.waitForActiveWindow('Save as');
  await xServer.pressKeys('Escape');
  await page.getByRole('button', { name: 'Save diagnostics', disabled: false }).waitFor();
  expect(await page.getByText('Saved as').count()).toBe(0);
});

test('Print hands a PDF to the system viewer, and quitting removes it', async () => {
  const binDirectory = createTemporaryDirectory();
  const argumentPath = join(binDirectory, 'argument');
  writeFileSync(join(binDirectory, 'xdg-open'), `#!/bin/sh\nprintf %s "$1" > '${argumentPath}'`, { mode: 0o755 });
  await using desktop = await launchDesktop({
    studyDirectory: createTemporaryDirectory(),
    env: { PATH: `${binDirectory}:${process.env.PATH!}` },
  });
  await openTubeLabels(desktop);
  await clickButton(desktop, 'Print');
  await expect.poll(() => readFileSync(argumentPath, 'utf8')).toMatch(/P10, visit 1 tube labels\.pdf$/);
  const pdfPath = readFileSync(argumentPath, 'utf8');
  expect(readFileSync(pdfPath, 'latin1')).toMatch(/^%PDF-/);
  await desktop.xServer.pressKeys('alt+F4');
  await desktop.exited;
  expect(existsSync(pdfPath)).toBe(false);
});

test('the PDF of tube labels holds only the title and the labels, on one page', async (context) => {
  skipUnlessInstalled(context, findProgram('pdftotext'), 'pdftotext');
  const pdfPath = join(createTemporaryDirectory(), 'labels.pdf');
  await using desktop = await launchDesktop({ studyDirectory: createTemporaryDirectory() });
  await openTubeLabels(desktop);
  await clickButton(desktop, 'Save PDF…');
  await desktop.submitFileDialog('Save as', pdfPath);
  await desktop.page.getByText(`Saved as ${pdfPath}`).waitFor();
  const [firstPage, ...rest] = execFileSync('pdftotext', ['-raw', pdfPath, '-'], { encoding: 'utf8' }).split('\f');
  const samples = ['BEFORE', ...[1, 10, 20, 30, 45, 60].map((minutes) => `AFTER-${minutes}`)];
  expect(firstPage!.trim().split(/\s+/).join(' ')).toBe(
    `Tube labels for P10, visit 1 ${samples.map((sample) => `P10.1.${sample}`).join(' ')}`,
  );
  expect(rest).toEqual(['']);
});
