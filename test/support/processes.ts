import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLI_PATH, readStationUrls } from './cli.ts';
import { connectClient } from './client.ts';

export const CAN_LIST_PROCESSES = existsSync(`/proc/${process.pid}/task/${process.pid}/children`);

/** Returns the `unshare` command prefix for the namespace `flags`, or undefined if the system does not permit them. */
export function findUnshareCommand(...flags: string[]) {
  return [[], ['--user', '--map-root-user']]
    .map((user) => ['unshare', ...user, ...flags, '--fork', '--kill-child'])
    .find(([program, ...args]) => spawnSync(program!, [...args, 'true']).status === 0);
}

function readProcFile(pid: number, name: string) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/** Returns the process `pid` and all of its descendants. */
export function getProcessTree(pid: number): { pid: number; name: string }[] {
  const name = /(\w+)\.js/.exec(readProcFile(pid, 'cmdline'))?.[1] ?? '';
  const children = readProcFile(pid, `task/${pid}/children`).split(' ').filter(Boolean);
  return [{ pid, name }, ...children.flatMap((child) => getProcessTree(Number(child)))];
}

export function getCpuSeconds(pid: number) {
  const [userTicks, systemTicks] = readProcFile(pid, 'stat').split(') ')[1]!.split(' ').slice(11, 13);
  return (Number(userTicks) + Number(systemTicks)) / 100;
}

/** `Pss` divides shared pages among their processes. `Anonymous` excludes file-backed pages, so other processes do not affect it. */
export function getMemoryMegabytes(pid: number, kind: 'Pss' | 'Anonymous' = 'Pss') {
  return Number(new RegExp(`^${kind}:\\s+(\\d+)`, 'm').exec(readProcFile(pid, 'smaps_rollup'))![1]) / 1024;
}

export async function waitUntil<T>(read: () => T | Promise<T>, description: string, timeoutMs = 30_000) {
  for (const deadlineMs = Date.now() + timeoutMs; Date.now() < deadlineMs;) {
    const value = await read();
    if (value) return value;
    await sleep(10);
  }
  throw new Error(`Timed out after ${timeoutMs} ms waiting for ${description}.`);
}

/** Starts `stresslab serve` with the settings in `homeDirectory`, without waiting for it. `runtime` is Node or Electron. */
export function launchStation(
  homeDirectory: string,
  args: string[] = [],
  prefix: string[] = [],
  runtime = process.execPath,
) {
  const [program, ...rest] = [...prefix, runtime, CLI_PATH, 'serve', '--json', ...args];
  const child = spawn(program!, rest, {
    env: { ...process.env, STRESSLAB_HOME: homeDirectory, ELECTRON_RUN_AS_NODE: '1' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const pid = child.pid!;
  const connect = async () => connectClient((await readStationUrls(child.stdout)).url);
  /** Sends SIGKILL to the whole process tree, or only to the station if `includeDescendants` is false. */
  const kill = async (includeDescendants = true) => {
    const processTree = child.exitCode === null && child.signalCode === null ? getProcessTree(pid) : [];
    for (const processInfo of includeDescendants ? processTree.toReversed() : processTree.slice(0, 1)) {
      try {
        process.kill(processInfo.pid, 'SIGKILL');
      } catch {
        // The process has already exited.
      }
    }
    await waitUntil(
      () => processTree.every((processInfo) => readProcFile(processInfo.pid, 'cmdline') === ''),
      'the processes to end',
    );
  };
  const getProcessId = (name: string) => getProcessTree(pid).find((processInfo) => processInfo.name === name)!.pid;
  return { pid, getProcessId, connect, kill, [Symbol.asyncDispose]: () => kill() };
}
