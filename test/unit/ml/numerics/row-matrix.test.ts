import { describe, expect, test } from 'vitest';
import { createSeededRandom } from '#core/base/random.ts';
import { createRowMatrix } from '#core/ml/numerics/row-matrix.ts';
import { compileKernels } from '#main/platform/kernels.ts';

const kernels = compileKernels();

describe('a matrix too large to copy into kernel memory', () => {
  const random = createSeededRandom(1);
  const distinct = [0, 1, 2].map(() => Float32Array.from({ length: 70001 }, () => random.nextUniform()));
  const small = createRowMatrix(kernels, distinct);
  const large = createRowMatrix(
    kernels,
    Array.from({ length: 999 }, (_, index) => distinct[index % 3]!),
  );

  test('gives the same squared distances as a small matrix', () => {
    expect(large.computeSquaredDistances(distinct[0]!).slice(-3)).toEqual(small.computeSquaredDistances(distinct[0]!));
  });

  test('gives the same dot products as a small matrix', () => {
    expect(large.computeDotProducts(distinct[0]!).slice(-3)).toEqual(small.computeDotProducts(distinct[0]!));
  });

  test('gives the same weighted sum as a small matrix', () => {
    expect(large.computeWeightedSum([...new Array<number>(996).fill(0), 1, 2, 3])).toEqual(
      small.computeWeightedSum([1, 2, 3]),
    );
  });
});
