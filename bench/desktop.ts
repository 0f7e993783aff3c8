import { launchDesktop } from '#test/support/desktop.ts';

const FULL_HD = { width: 1920, height: 1080 };

/** Launches Electron with the console's page at exactly 1920 × 1080, without a GPU. */
export async function launchFullHdDesktop(studyDirectory?: string) {
  const desktop = await launchDesktop({ studyDirectory, screenSize: FULL_HD });
  await desktop.app.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.setFullScreen(true));
  await desktop.page.waitForFunction((height) => innerHeight === height, FULL_HD.height);
  return desktop;
}

/** Returns the seconds from starting Electron until the console accepts a click. */
export async function measureLaunchS({ page, launchTimeMs }: Awaited<ReturnType<typeof launchDesktop>>) {
  await page.getByRole('button', { name: 'Add device' }).click({ trial: true });
  return (performance.now() - launchTimeMs) / 1000;
}
