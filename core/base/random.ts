import { uniformFloat32 } from 'pure-rand/distribution/uniformFloat32';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

export interface Random {
  /** A number in [0, 1). */
  nextUniform(): number;
  /** An integer in [0, `limit`). */
  nextInteger(limit: number): number;
  nextNormal(): number;
  shuffle<T>(items: readonly T[]): T[];
}

export function createSeededRandom(seed: number): Random {
  const generator = xoroshiro128plus(seed);
  // Adjacent seeds give correlated initial outputs; a jump decorrelates them.
  generator.jump();
  const nextUniform = (): number => uniformFloat32(generator);
  return {
    nextUniform,
    nextInteger: (limit) => Math.floor(nextUniform() * limit),
    nextNormal: () => Math.sqrt(-2 * Math.log(1 - nextUniform())) * Math.cos(2 * Math.PI * nextUniform()),
    shuffle: (items) =>
      items
        .map((item) => ({ item, rank: nextUniform() }))
        .sort((left, right) => left.rank - right.rank)
        .map(({ item }) => item),
  };
}
