import { z } from 'zod';
import type { KernelModule } from '#core/base/kernels.ts';
import { createDualSolver } from '#core/ml/numerics/smo-solver.ts';
import { createRowMatrix, computeDotProduct, joinRows, splitRows } from '#core/ml/numerics/row-matrix.ts';
import { defineClassifier, type Classifier } from '#core/ml/stage.ts';

const settings = z.strictObject({
  /** The regularisation parameter C. */
  penalty: z.number().positive().default(1),
  /** The Gaussian kernel's gamma, times the number of features. */
  gamma: z.number().positive().default(1),
});
type Settings = z.infer<typeof settings>;

interface Kernel {
  /** Returns a function that evaluates the kernel between a point and each of `rows`. Its result buffer is reused. */
  bindRows(module: KernelModule, rows: readonly Float32Array[], gamma: number): (point: Float32Array) => Float32Array;
  computeDiagonal(row: Float32Array): number;
}

const GAUSSIAN: Kernel = {
  bindRows(module, rows, gamma) {
    const matrix = createRowMatrix(module, rows);
    return (point) => matrix.computeGaussianKernel(point, gamma / point.length);
  },
  computeDiagonal: () => 1,
};

const LINEAR: Kernel = {
  bindRows(module, rows) {
    const matrix = createRowMatrix(module, rows);
    return (point) => matrix.computeDotProducts(point);
  },
  computeDiagonal: (row) => computeDotProduct(row, row),
};

function listClassPairs(classCount: number): [number, number][] {
  const classes = [...new Array<number>(classCount).keys()];
  return classes.flatMap((low) => classes.slice(low + 1).map((high): [number, number] => [low, high]));
}

/** Defines a one-versus-one SVM whose binary models share their support vectors. Rows must be standardised. */
function defineSvm(id: string, name: string, kernel: Kernel): Classifier<Settings> {
  return defineClassifier({
    id,
    name,
    settings,
    fit({ rows, classes, classWeights }, { penalty, gamma }, { module }) {
      const kernelRow = kernel.bindRows(module, rows, gamma);
      const solveDual = createDualSolver(
        module,
        (index) => kernelRow(rows[index]!),
        rows.map((row) => kernel.computeDiagonal(row)),
      );
      const machines = listClassPairs(classWeights.length).map(([low, high]) => {
        const getSignedWeight = (classIndex: number): number =>
          (Number(classIndex === high) - Number(classIndex === low)) * classWeights[classIndex]!;
        const limits = Float64Array.from(classes, (classIndex) => penalty * getSignedWeight(classIndex));
        return solveDual(limits);
      });
      const support = [...rows.keys()].filter((index) => machines.some(({ coefficients }) => coefficients[index]));
      return {
        vectors: joinRows(support.map((index) => rows[index]!)),
        coefficients: joinRows(machines.map(({ coefficients }) => support.map((index) => coefficients[index]!))),
        bias: Float32Array.from(machines, ({ bias }) => bias),
      };
    },
    load({ parameters, settings: { gamma }, classCount }, { module }) {
      const vectors = parameters.vectors!;
      const bias = parameters.bias!;
      const supportCount = parameters.coefficients!.length / bias.length;
      const machines = splitRows(parameters.coefficients!, supportCount);
      const kernelRow = kernel.bindRows(module, splitRows(vectors, vectors.length / supportCount), gamma);
      const pairs = listClassPairs(classCount);
      return (row) => {
        const similarities = kernelRow(row);
        const margins = machines.map(
          (coefficients, pair) => bias[pair]! + computeDotProduct(coefficients, similarities),
        );
        if (classCount === 2) return [0, margins[0]!];
        // Each binary model has one vote. The margins only break ties.
        const votes = new Array<number>(classCount).fill(0);
        const sums = new Array<number>(classCount).fill(0);
        pairs.forEach(([low, high], pair) => {
          votes[margins[pair]! > 0 ? high : low]!++;
          sums[high]! += margins[pair]!;
          sums[low]! -= margins[pair]!;
        });
        return sums.map((sum, index) => votes[index]! + sum / (3 * (Math.abs(sum) + 1)));
      };
    },
  });
}

export const svm = defineSvm('svm', 'SVM', GAUSSIAN);
export const linearSvm = defineSvm('linear-svm', 'Linear SVM', LINEAR);
