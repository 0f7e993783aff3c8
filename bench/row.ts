import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export interface BenchmarkRow {
  name: string;
  value: number;
  unit: string;
  /** The peer's figure for the same work in the same run, in the same unit. */
  peer: number | null;
  target: number | null;
  met: boolean | null;
}

export const createMaxRow = (
  name: string,
  value: number,
  unit: string,
  target: number,
  peer: number | null = null,
): BenchmarkRow => ({
  name,
  value,
  unit,
  peer,
  target,
  met: value <= target,
});
export const createMinRow = (
  name: string,
  value: number,
  unit: string,
  target: number,
  peer: number | null = null,
): BenchmarkRow => ({ name, value, unit, peer, target, met: value >= target });
export const createSpeedupRow = (name: string, value: number, unit: string, peer: number, factor: number) =>
  createMaxRow(name, value, unit, peer / factor, peer);

/** Creates a row with no peer and no target. */
export const createInfoRow = (name: string, value: number, unit: string): BenchmarkRow => ({
  name,
  value,
  unit,
  peer: null,
  target: null,
  met: null,
});

export async function runTimed<T>(work: () => Promise<T> | T): Promise<[seconds: number, result: T]> {
  const startMs = performance.now();
  const result = await work();
  return [(performance.now() - startMs) / 1000, result];
}

export const measureSeconds = async (work: () => unknown): Promise<number> => (await runTimed(work))[0];

/** Runs a script of `bench/peers` on one thread, and returns the JSON that it prints. */
export function runPeer(script: string, ...args: string[]) {
  const python = process.env.STRESSLAB_PYTHON;
  if (!python) throw new Error('The Python peers need micromamba, mamba or conda on the PATH, or STRESSLAB_PYTHON.');
  const singleThreadEnv = { OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1', MKL_NUM_THREADS: '1' };
  // These two would hold OpenBLAS to slower code than the processor allows.
  const env = { ...process.env, ...singleThreadEnv, OPENBLAS_CORETYPE: undefined, OPENBLAS_L2_SIZE: undefined };
  return JSON.parse(
    execFileSync(python, [join(import.meta.dirname, 'peers', script), ...args], {
      env,
      encoding: 'utf8',
      maxBuffer: 1e8,
    }),
  );
}
