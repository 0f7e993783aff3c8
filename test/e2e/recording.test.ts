import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { XdfReader } from '#core/formats/xdf/reader.ts';
import { filterEventsByType } from '#core/events/session-events.ts';
import { createFileSource } from '#main/platform/files.ts';
import { findSeriousViolations } from '#test/support/axe.ts';
import { launchDesktop, skipUnlessElectron } from '#test/support/desktop.ts';
import { connectClient } from '#test/support/client.ts';
import { readEvents } from '#test/support/crash-recovery.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';

test("a crashed session's report holds the operator's marks and override", async (context) => {
  skipUnlessElectron(context);
  const study = createTemporaryDirectory();
  await using desktop = await launchDesktop({ studyDirectory: study });
  const { page } = desktop;
  const { state, call } = await connectClient(page.url());
  await call('study.addParticipant', { participant: 'P1' });
  await call('devices.add', { kind: 'lsl', emulator: {} });
  await call('devices.add', { kind: 'bitalino', settings: { path: join(study, 'no-port') } });

  await page.getByRole('button', { name: 'Signal check…' }).click();
  await page.getByRole('checkbox', { name: 'E17 is bad' }).check();
  expect(await findSeriousViolations(page, 'signal check')).toEqual([]);
  await page.getByRole('button', { name: 'Close' }).click();
  await page.getByLabel('Participant', { exact: true }).selectOption('P1');
  await page.getByLabel('Protocol', { exact: true }).selectOption('free');
  await page.getByRole('button', { name: 'Override…' }).click();
  await page.getByLabel('Your initials').fill('AB');
  await page.getByLabel('Why the session can go ahead').fill('Not needed today');
  await page.getByRole('button', { name: 'Start anyway' }).click();

  // "Recording" is shown only once samples are in the file.
  await page.getByText('● Recording').waitFor();
  const file = state.recordingFile!;
  expect(new XdfReader(createFileSource(file)).streams[1]!.sampleCount).toBeGreaterThan(0);
  await page.getByText(file).waitFor();

  // Every view and display setting is used, and a note keeps the time of its key however long the typing takes.
  await page.getByLabel('EEG scale').selectOption('200');
  await page.getByLabel('EEG channels').selectOption('sites');
  await page.getByRole('heading', { name: 'Live signals' }).click();
  await page.keyboard.press('n');
  const pressedByS = await call('clock.now', {});
  await sleep(700);
  await page.keyboard.type('coughed');
  await page.keyboard.press('Enter');
  await expect.poll(() => filterEventsByType(state.session!.events, 'note')).toHaveLength(1);
  expect(filterEventsByType(state.session!.events, 'note')[0]!.timeS).toBeLessThan(pressedByS + 0.35);
  await page.getByRole('button', { name: 'Signal check…' }).click();
  await page.getByRole('checkbox', { name: 'E3 is bad' }).check();
  await expect.poll(() => filterEventsByType(state.session!.events, 'badChannels')).toHaveLength(2);
  expect([state.streams.length, filterEventsByType(state.session!.events, 'gap')]).toEqual([1, []]);

  process.kill(desktop.getProcessId('cli'), 'SIGKILL');
  await page.getByText(/Nothing has been recorded for \d+ s/).waitFor();
  await page.getByRole('button', { name: 'End it here…' }).click();
  await page.getByRole('button', { name: 'End it', exact: true }).click();
  await page.getByRole('button', { name: 'Report…' }).click();
  await page.getByText('Read back whole').waitFor();
  await page.getByText('E17 (marked by the operator), E3 (marked by the operator)').waitFor();
  await page.getByText('Not needed today').waitFor();
  expect(await findSeriousViolations(page, 'report')).toEqual([]);
  expect(readEvents(new XdfReader(createFileSource(file))).at(-1)).toMatchObject({ type: 'stop' });
  // The next visit starts with nobody selected.
  expect(await page.getByLabel('Participant', { exact: true }).inputValue()).toBe('');
});
