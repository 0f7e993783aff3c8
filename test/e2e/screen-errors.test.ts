import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRecords } from '#main/platform/log/file.ts';
import { launchDesktop, skipUnlessElectron } from '#test/support/desktop.ts';
import { waitUntil } from '#test/support/processes.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';

test("a screen's uncaught error is logged with its position, without the message or the token", async (context) => {
  skipUnlessElectron(context);
  const home = createTemporaryDirectory();
  await using desktop = await launchDesktop({ homeDirectory: home });
  const page = await desktop.openParticipantWindow();
  // The next message from the station then throws inside the screen's own bundle.
  await page.evaluate(`{
    const parse = JSON.parse;
    JSON.parse = () => {
      JSON.parse = parse;
      throw new TypeError('Canary ' + location.href, { cause: new RangeError('Canary') });
    };
  }`);
  const readLines = () => readRecords(join(home, 'logs'), Infinity).map((record) => JSON.stringify(record));
  const line = await waitUntil(() => readLines().find((text) => text.includes('screen.uncaught')), 'the log record');
  expect(JSON.parse(line)).toMatchObject({
    role: 'participant',
    errors: [{ name: 'TypeError', source: expect.stringContaining('JSON.parse') }, { name: 'RangeError' }],
  });
  expect(line).toContain('out/renderer/assets/');
  expect(line).not.toContain('Canary');
  expect(line).not.toContain(new URL(page.url()).pathname.slice(1, -1));
});
