import type { LearningKernel } from './learning-kernel-names.ts';
import type { SignalKernel } from './signal-kernel-names.ts';
import { roundUp, computeSum } from './statistics.ts';

type Kernel = (...addressesAndSizes: number[]) => number;

/** The exports of `native/kernels`, which documents their arguments. An array is passed as its `byteOffset`. */
export type Kernels = Record<SignalKernel | LearningKernel, Kernel>;

export type KernelModule = WebAssembly.Module;

type ArrayType = Float32ArrayConstructor | Float64ArrayConstructor | Int32ArrayConstructor | Uint8ArrayConstructor;
type Layout = Record<string, readonly [ArrayType, number]>;
export type Workspace<L extends Layout> = { [Name in keyof L]: L[Name][0]['prototype'] } & { kernels: Kernels };

const PAGE_BYTES = 65536;
const CACHE_LINE_BYTES = 64;

/** Small workspaces share an arena of this size, because allocating WASM memories is slow and triggers major GCs. */
const SHARED_ARENA_BYTES = 4 * 2 ** 20;

interface Arena {
  buffer: ArrayBuffer;
  kernels: Kernels;
  usedBytes: number;
}

const arenas = new WeakMap<KernelModule, Arena>();

function createArena(module: KernelModule, byteLength: number): Arena {
  const memory = new WebAssembly.Memory({ initial: Math.ceil(byteLength / PAGE_BYTES) });
  const kernels = new WebAssembly.Instance(module, { env: { memory } }).exports as Kernels;
  return { buffer: memory.buffer, kernels, usedBytes: 0 };
}

function getArenaWithCapacity(module: KernelModule, byteLength: number): Arena {
  if (byteLength > SHARED_ARENA_BYTES / 2) return createArena(module, byteLength);
  if ((arenas.get(module)?.usedBytes ?? Infinity) + byteLength > SHARED_ARENA_BYTES)
    arenas.set(module, createArena(module, SHARED_ARENA_BYTES));
  return arenas.get(module)!;
}

/**
 * Allocates named, zeroed arrays in WASM memory. The memory never grows and is never reused, so the arrays stay valid.
 * It is garbage collected with the last of them.
 */
export function createWorkspace<const L extends Layout>(module: KernelModule, layout: L): Workspace<L> {
  const getAlignedByteLength = ([Type, length]: Layout[string]): number =>
    roundUp(length * Type.BYTES_PER_ELEMENT, CACHE_LINE_BYTES);
  const arena = getArenaWithCapacity(module, computeSum(Object.values(layout).map(getAlignedByteLength)));
  const arrays = Object.entries(layout).map(([name, [Type, length]]) => {
    const array = new Type(arena.buffer, arena.usedBytes, length);
    arena.usedBytes += getAlignedByteLength([Type, length]);
    return [name, array];
  });
  return { ...Object.fromEntries(arrays), kernels: arena.kernels } as Workspace<L>;
}
