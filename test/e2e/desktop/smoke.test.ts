// These need no X server tools, so they also run on Windows and macOS.
import { beforeEach, expect, test } from 'vitest';
import { launchDesktop, skipUnlessElectron } from '#test/support/desktop.ts';

beforeEach(skipUnlessElectron);

test('only the console can call the shell, and neither window can call Node', async () => {
  await using desktop = await launchDesktop();
  const participant = await desktop.openParticipantWindow();
  const listGlobals = () => ['require', 'process', 'desktop'].filter((name) => name in window);
  expect(await desktop.page.evaluate(listGlobals)).toEqual(['desktop']);
  expect(await participant.evaluate(listGlobals)).toEqual([]);
});

test('the display stays awake during a rehearsal', async () => {
  await using desktop = await launchDesktop();
  // Blocker IDs count up from 0, and the wake lock is the only blocker.
  const hasWakeLock = () =>
    desktop.app.evaluate(({ powerSaveBlocker }) => [0, 1].some((id) => powerSaveBlocker.isStarted(id)));
  expect(await hasWakeLock()).toBe(false);
  await desktop.page.getByRole('button', { name: 'Rehearse' }).click();
  await desktop.page.getByText('● Recording').waitFor();
  expect(await hasWakeLock()).toBe(true);
});
