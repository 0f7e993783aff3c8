import { CholeskyDecomposition, Matrix } from 'ml-matrix';
import { z } from 'zod';
import { computeColumnMeans } from '#core/base/statistics.ts';
import { computeScatterMatrix } from '#core/ml/numerics/covariance.ts';
import {
  computeColumnVariances,
  createRowMatrix,
  computeDotProduct,
  joinRows,
  splitRows,
} from '#core/ml/numerics/row-matrix.ts';
import type { StageParameters } from '#core/ml/plan.ts';
import {
  computeClassPriors,
  defineClassifier,
  findArgmax,
  packList,
  unpackList,
  normalise,
  groupRowsByClass,
  softmax,
  type Classify,
  type Fitted,
  type TrainingSet,
} from '#core/ml/stage.ts';
import { loadLinear } from './linear.ts';

/** Keeps a covariance matrix invertible when features are collinear or constant. */
const RIDGE = 1e-6;
const VARIANCE_FLOOR = 1e-9;

/** `shrinkage` interpolates between the covariance matrix and the identity times its mean variance. */
const covarianceSettings = z.strictObject({ shrinkage: z.number().min(0).max(1).default(0) });

function factoriseCovariance(covariance: Matrix, shrinkage: number): CholeskyDecomposition {
  const meanVariance = covariance.trace() / covariance.rows || 1;
  const diagonalLoading = covariance
    .diag()
    .map((variance) => shrinkage * meanVariance + RIDGE * (variance || meanVariance));
  return new CholeskyDecomposition(covariance.mul(1 - shrinkage).add(Matrix.diag(diagonalLoading)));
}

/** Gaussian classes that share one covariance. */
export const lda = defineClassifier({
  id: 'lda',
  name: 'LDA',
  settings: covarianceSettings,
  fit(training, { shrinkage }) {
    const { rows, classes, classWeights } = training;
    const means = groupRowsByClass(training).map(computeColumnMeans);
    const pooled = computeScatterMatrix(
      rows,
      (index) => means[classes[index]!]!,
      (index) => classWeights[classes[index]!]! / rows.length,
    );
    // Only differences between classes matter. Subtracting the first class's mean limits float32 rounding error in the
    // weights.
    const offsets = means.map((mean) => mean.map((value, column) => value - means[0]![column]!));
    const weights = factoriseCovariance(pooled, shrinkage)
      .solve(new Matrix(offsets).transpose())
      .transpose()
      .to2DArray();
    const biases = computeClassPriors(training).map(
      (prior, classIndex) =>
        Math.log(prior) -
        (computeDotProduct(weights[classIndex]!, means[classIndex]!) +
          computeDotProduct(weights[classIndex]!, means[0]!)) /
          2,
    );
    return { weights: joinRows(weights), biases: Float32Array.from(biases) };
  },
  load: loadLinear,
});

function invertLowerTriangle(lower: number[][]): Float64Array[] {
  const inverse: Float64Array[] = [];
  lower.forEach((factors, row) => {
    const inverseRow = new Float64Array(lower.length);
    inverseRow[row] = 1;
    for (let previousRow = 0; previousRow < row; previousRow++)
      for (let column = 0; column <= previousRow; column++)
        inverseRow[column]! -= factors[previousRow]! * inverse[previousRow]![column]!;
    inverse.push(inverseRow.map((value) => value / factors[row]!));
  });
  return inverse;
}

const computeCovariance = (rows: readonly Float32Array[], mean: Float32Array): Matrix =>
  computeScatterMatrix(
    rows,
    () => mean,
    () => 1 / rows.length,
  );

/** Gaussian classes, each with its own covariance. */
export const qda = defineClassifier({
  id: 'qda',
  name: 'QDA',
  settings: covarianceSettings,
  fit(training, { shrinkage }) {
    const priors = computeClassPriors(training);
    const classes = groupRowsByClass(training).map((rows, classIndex) => {
      const mean = computeColumnMeans(rows);
      const lower = factoriseCovariance(computeCovariance(rows, mean), shrinkage).lowerTriangularMatrix;
      const bias = lower
        .diag()
        .reduce((sum, diagonalValue) => sum - Math.log(diagonalValue), Math.log(priors[classIndex]!));
      return { mean, whitening: joinRows(invertLowerTriangle(lower.to2DArray())), bias };
    });
    return {
      ...packList(
        'mean',
        classes.map(({ mean }) => mean),
      ),
      ...packList(
        'whitening',
        classes.map(({ whitening }) => whitening),
      ),
      biases: Float32Array.from(classes, ({ bias }) => bias),
    };
  },
  load({ parameters }, { module }) {
    const means = unpackList('mean', parameters);
    const whitenings = unpackList('whitening', parameters).map((values) =>
      createRowMatrix(module, splitRows(values, means[0]!.length)),
    );
    return (row) =>
      means.map((mean, classIndex) => {
        const whitened = whitenings[classIndex]!.computeDotProducts(row.map((value, column) => value - mean[column]!));
        return parameters.biases![classIndex]! - computeDotProduct(whitened, whitened) / 2;
      });
  },
});

/**
 * Within a class, each feature is Gaussian about a line through one other feature, its parent.
 * A feature that is its own parent depends on the class alone.
 */
function fitGaussianNetwork(training: TrainingSet, parents: Float32Array, priors: readonly number[]): StageParameters {
  const maxVariance = computeColumnVariances(training.rows, computeColumnMeans(training.rows)).reduce(
    (maximum, variance) => Math.max(maximum, variance),
  );
  const classes = groupRowsByClass(training).map((rows) => {
    const mean = computeColumnMeans(rows);
    const variances = computeColumnVariances(rows, mean);
    const slopes = parents.map((parent, column) => {
      if (parent === column || variances[parent] === 0) return 0;
      const products = rows.reduce(
        (sum, row) => sum + (row[column]! - mean[column]!) * (row[parent]! - mean[parent]!),
        0,
      );
      return products / rows.length / variances[parent]!;
    });
    const residualVariances = variances.map((variance, column) => {
      const residualVariance = variance - slopes[column]! ** 2 * variances[parents[column]!]!;
      return Math.max(residualVariance, RIDGE * variance) + (VARIANCE_FLOOR * maxVariance || 1);
    });
    return { mean, slopes, residualVariances };
  });
  return {
    parents,
    means: joinRows(classes.map(({ mean }) => mean)),
    slopes: joinRows(classes.map(({ slopes }) => slopes)),
    variances: joinRows(classes.map(({ residualVariances }) => residualVariances)),
    biases: Float32Array.from(classes, ({ residualVariances }, classIndex) =>
      residualVariances.reduce((sum, variance) => sum - Math.log(variance) / 2, Math.log(priors[classIndex]!)),
    ),
  };
}

function loadGaussianNetwork({ parameters }: Fitted<unknown>): Classify {
  const parents = Int32Array.from(parameters.parents!);
  const means = parameters.means!;
  const slopes = parameters.slopes!;
  const variances = parameters.variances!;
  return (row) =>
    Array.from(parameters.biases!, (bias, classIndex) => {
      const offset = classIndex * row.length;
      let score = bias;
      for (let column = 0; column < row.length; column++) {
        const parent = parents[column]!;
        const expected = means[offset + column]! + slopes[offset + column]! * (row[parent]! - means[offset + parent]!);
        score -= (row[column]! - expected) ** 2 / (2 * variances[offset + column]!);
      }
      return score;
    });
}

const createSelfParents = ({ rows }: TrainingSet): Float32Array => rows[0]!.map((_, column) => column);

export const naiveBayes = defineClassifier({
  id: 'naive-bayes',
  name: 'Naive Bayes',
  settings: z.strictObject({}),
  fit: (training) => fitGaussianNetwork(training, createSelfParents(training), computeClassPriors(training)),
  load: loadGaussianNetwork,
});

/**
 * Returns each feature's parent in the maximum spanning tree of class-conditional mutual information (Chow and Liu
 * 1968).
 */
function buildSpanningTree(training: TrainingSet): Float32Array {
  const priors = computeClassPriors(training);
  const covariances = groupRowsByClass(training).map((rows) => computeCovariance(rows, computeColumnMeans(rows)));
  const computeMutualInformation = (firstColumn: number, secondColumn: number): number =>
    covariances.reduce((sum, covariance, classIndex) => {
      const explained =
        covariance.get(firstColumn, secondColumn) ** 2 /
          (covariance.get(firstColumn, firstColumn) * covariance.get(secondColumn, secondColumn)) || 0;
      return sum - priors[classIndex]! * Math.log(Math.max(1 - explained, RIDGE));
    }, 0);
  const parents = createSelfParents(training);
  // Each feature's highest mutual information with a feature in the tree; -Infinity once it is in the tree.
  const links = new Float64Array(parents.length).fill(-1);
  for (let joined = 0; joined < parents.length; joined++) {
    const next = findArgmax(links);
    links[next] = -Infinity;
    links.forEach((link, column) => {
      const strength = link === -Infinity ? link : computeMutualInformation(next, column);
      if (strength > link) {
        links[column] = strength;
        parents[column] = next;
      }
    });
  }
  return parents;
}

/** Tree-augmented naive Bayes (Friedman et al. 1997). */
export const bayesianNetwork = defineClassifier({
  id: 'bayesian-network',
  name: 'Bayesian network',
  settings: z.strictObject({}),
  fit: (training) => fitGaussianNetwork(training, buildSpanningTree(training), computeClassPriors(training)),
  load: loadGaussianNetwork,
});

/** One hidden state per class, with Gaussian emissions. Uses the forward algorithm only, so predictions are causal. */
export const hiddenMarkov = defineClassifier({
  id: 'hmm',
  name: 'Hidden Markov model',
  isStateful: true,
  settings: z.strictObject({}),
  fit(training) {
    const { classes, groups, classWeights } = training;
    const ones = classWeights.map(() => 1);
    const transitionCounts = classWeights.map(() => [...ones]);
    for (let index = 1; index < classes.length; index++)
      if (groups[index] === groups[index - 1]) transitionCounts[classes[index - 1]!]![classes[index]!]!++;
    return {
      ...fitGaussianNetwork(training, createSelfParents(training), ones),
      transitions: joinRows(transitionCounts.map(normalise)),
      start: Float32Array.from(computeClassPriors(training)),
    };
  },
  load(fitted) {
    const computeLogLikelihoods = loadGaussianNetwork(fitted);
    const transitions = splitRows(fitted.parameters.transitions!, fitted.classCount);
    let expected = Array.from(fitted.parameters.start!);
    return (row) => {
      const scores = computeLogLikelihoods(row).map((likelihood, state) => likelihood + Math.log(expected[state]!));
      const belief = softmax(scores);
      expected = belief.map((_, to) =>
        belief.reduce((sum, probability, from) => sum + probability * transitions[from]![to]!, 0),
      );
      return scores;
    };
  },
});
