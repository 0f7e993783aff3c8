import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { promisify } from 'node:util';
import { parse } from 'csv-parse/sync';
import { ROOT } from './data.ts';
import { createTemporaryDirectory } from './temporary-directories.ts';

export const CLI_PATH = join(ROOT, 'out/main/cli.js');

/** Runs the CLI with `--json` and returns the parsed output. A rejection's message includes stderr. */
export async function runCli(...args: string[]) {
  const { stdout } = await promisify(execFile)(process.execPath, [CLI_PATH, ...args, '--json'], { maxBuffer: 1e8 });
  return JSON.parse(stdout);
}

export async function readStationUrls(output: Readable): Promise<{ url: string; participantUrl: string }> {
  for await (const line of createInterface(output)) return JSON.parse(line);
  throw new Error('The station closed stdout before printing its URLs.');
}

/** Starts `stresslab serve` with a temporary settings directory. */
export async function startStation(args: string[] = [], env: NodeJS.ProcessEnv = {}, entry = CLI_PATH) {
  const child = spawn(process.execPath, [entry, 'serve', '--json', ...args], {
    env: { ...process.env, STRESSLAB_HOME: createTemporaryDirectory(), ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const { url, participantUrl } = await readStationUrls(child.stdout);
  const stop = async (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    await exited;
  };
  return { url, participantUrl, pid: child.pid!, stop, [Symbol.asyncDispose]: () => stop() };
}

export function readCsv(file: string): Record<string, string>[] {
  return parse(readFileSync(file), { columns: true });
}
