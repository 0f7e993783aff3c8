import { readFileSync } from 'node:fs';
import type { KernelModule } from '#core/base/kernels.ts';
import { paths } from './paths.ts';

export function compileKernels(): KernelModule {
  return new WebAssembly.Module(readFileSync(paths.kernels));
}
