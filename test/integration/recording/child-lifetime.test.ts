import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { FINISH_TIMEOUT_MS, getForkOptions } from '#main/ipc/child-process-rpc.ts';
import { paths } from '#main/platform/paths.ts';
import { LOOPBACK_NETWORK, prepareLslEnvironment } from '#main/station/devices/lsl-environment.ts';
import { ROOT } from '#test/support/data.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';

const CHILD_NAMES = ['acquisition', 'emulation', 'estimation', 'jobs'] as const;

test('on Windows only the recorder is detached', () => {
  expect(CHILD_NAMES.filter((name) => getForkOptions(name, 'win32').detached)).toEqual(['acquisition']);
});

test('a recorder with the options for Windows exits when its parent closes every pipe', async () => {
  const env = { ...process.env, ...prepareLslEnvironment(LOOPBACK_NETWORK) };
  const child = fork(paths.getProcessEntry('acquisition'), { ...getForkOptions('acquisition', 'win32'), env });
  child.send({ id: 1, name: 'health', args: [] });
  await once(child, 'message');
  for (const pipe of child.stdio) pipe?.destroy();
  child.disconnect();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('a disconnected child that cannot finish kills itself after the timeout', async () => {
  const script = join(createTemporaryDirectory(), 'child.mjs');
  writeFileSync(
    script,
    `import { mock } from 'node:test';
    import { serveParent } from '${pathToFileURL(join(ROOT, 'main/ipc/child-process-rpc.ts')).href}';
    mock.timers.enable({ apis: ['setTimeout'] });
    serveParent({}, () => new Promise(() => mock.timers.tick(${FINISH_TIMEOUT_MS})));`,
  );
  const child = fork(script, { cwd: ROOT, execArgv: ['--import', 'tsx', '--no-warnings'] });
  child.disconnect();
  expect(await once(child, 'exit')).toEqual([null, 'SIGKILL']);
});
