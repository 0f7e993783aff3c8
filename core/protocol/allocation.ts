import { createSeededRandom } from '#core/base/random.ts';
import { deriveSeed } from '#core/tasks/trial.ts';

/**
 * Permuted-block allocation: each block of `groups.length` participants contains every group once. `allocationIndex` is
 * 0-based.
 */
export function allocateGroup(groups: readonly string[], seed: number, allocationIndex: number): string | undefined {
  return createSeededRandom(deriveSeed(seed, Math.floor(allocationIndex / groups.length))).shuffle(groups)[
    allocationIndex % groups.length
  ];
}

/** Returns one row of a Williams design, which balances both item position and first-order carry-over. */
export function counterbalance<T>(items: readonly T[], rowIndex: number): T[] {
  const itemCount = items.length;
  const order = items.map(
    (_, position) =>
      items[(rowIndex + (position % 2 === 0 ? itemCount - position / 2 : (position + 1) / 2)) % itemCount]!,
  );
  // An odd item count also requires the reverse of each row.
  return itemCount % 2 === 1 && Math.floor(rowIndex / itemCount) % 2 === 1 ? order.reverse() : order;
}
