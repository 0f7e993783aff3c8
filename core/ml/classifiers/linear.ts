import { z } from 'zod';
import { minimise } from '#core/ml/numerics/minimise.ts';
import { addScaled, createRowMatrix, computeDotProduct, joinRows, splitRows } from '#core/ml/numerics/row-matrix.ts';
import {
  defineClassifier,
  getOutputCount,
  toClassScores,
  softmax,
  type Classify,
  type Fitted,
  type LoadContext,
} from '#core/ml/stage.ts';

/** Loads a linear model from the parameters `weights` (one row per output) and `biases`. */
export function loadLinear({ parameters }: Fitted<unknown>, { module }: LoadContext): Classify {
  const weights = parameters.weights!;
  const biases = parameters.biases!;
  const matrix = createRowMatrix(module, splitRows(weights, weights.length / biases.length));
  return (row) => toClassScores(matrix.computeDotProducts(row).map((product, output) => product + biases[output]!));
}

/** Multinomial logistic regression with L2 regularisation. `penalty` is the inverse regularisation strength C. */
export const logistic = defineClassifier({
  id: 'logistic',
  name: 'Logistic regression',
  settings: z.strictObject({
    penalty: z.number().positive().default(1),
    iterations: z.int().min(1).max(10000).default(100),
  }),
  fit({ rows, classes, classWeights }, { penalty, iterations }, { module }) {
    const featureCount = rows[0]!.length;
    const outputCount = getOutputCount(classWeights.length);
    const firstClass = classWeights.length - outputCount;
    const matrix = createRowMatrix(module, rows);
    const weightCount = outputCount * featureCount;
    const slopes = Array.from({ length: outputCount }, () => new Float32Array(rows.length));
    const scores = classWeights.map(() => 0);
    const solution = minimise(
      (point, gradient) => {
        slopes.forEach((outputSlopes, output) =>
          outputSlopes.set(
            matrix.computeDotProducts(point.subarray(output * featureCount, (output + 1) * featureCount)),
          ),
        );
        gradient.fill(0);
        let loss = 0;
        classes.forEach((classIndex, row) => {
          for (let output = 0; output < outputCount; output++)
            scores[firstClass + output] = slopes[output]![row]! + point[weightCount + output]!;
          const probabilities = softmax(scores);
          const weight = classWeights[classIndex]! / rows.length;
          loss -= weight * Math.log(probabilities[classIndex]!);
          for (let output = 0; output < outputCount; output++) {
            const slope = weight * (probabilities[firstClass + output]! - Number(classIndex === firstClass + output));
            slopes[output]![row] = slope;
            gradient[weightCount + output]! += slope;
          }
        });
        slopes.forEach((outputSlopes, output) =>
          gradient.set(matrix.computeWeightedSum(outputSlopes), output * featureCount),
        );
        const weights = point.subarray(0, weightCount);
        const ridge = 1 / (penalty * rows.length);
        addScaled(gradient, weights, ridge);
        return loss + (ridge * computeDotProduct(weights, weights)) / 2;
      },
      weightCount + outputCount,
      iterations,
    );
    return {
      weights: Float32Array.from(solution.subarray(0, weightCount)),
      biases: Float32Array.from(solution.subarray(weightCount)),
    };
  },
  load: loadLinear,
});

/**
 * PA-I (Crammer et al. 2006): each row applies the smallest weight update that removes its hinge loss, capped by
 * `penalty`.
 */
export const passiveAggressive = defineClassifier({
  id: 'passive-aggressive',
  name: 'Passive-aggressive',
  settings: z.strictObject({
    penalty: z.number().positive().default(1),
    epochs: z.int().min(1).max(10000).default(10),
    shuffle: z.boolean().default(true),
  }),
  fit({ rows, classes, classWeights }, { penalty, epochs, shuffle }, { random }) {
    const squaredNorms = rows.map((row) => computeDotProduct(row, row));
    const binaryModels = [...classWeights.keys()].slice(-getOutputCount(classWeights.length)).map((classIndex) => {
      const weights = new Float32Array(rows[0]!.length);
      let bias = 0;
      for (let epoch = 0; epoch < epochs; epoch++) {
        for (const index of shuffle ? random.shuffle([...rows.keys()]) : rows.keys()) {
          const sign = classes[index] === classIndex ? 1 : -1;
          const hingeLoss = 1 - sign * (computeDotProduct(weights, rows[index]!) + bias);
          if (hingeLoss <= 0 || squaredNorms[index] === 0) continue;
          const step = sign * Math.min(penalty * classWeights[classes[index]!]!, hingeLoss / squaredNorms[index]!);
          addScaled(weights, rows[index]!, step);
          bias += step;
        }
      }
      return { weights, bias };
    });
    return {
      weights: joinRows(binaryModels.map(({ weights }) => weights)),
      biases: Float32Array.from(binaryModels, ({ bias }) => bias),
    };
  },
  load: loadLinear,
});
