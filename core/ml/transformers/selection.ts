import { z } from 'zod';
import { UserError } from '#core/base/errors.ts';
import { computeColumnMeans } from '#core/base/statistics.ts';
import { computeInnerAccuracy } from '#core/ml/inner-split.ts';
import { memberSchema, toPipelinePlan } from '#core/ml/plan.ts';
import { computeColumnVariances, computeDotProduct } from '#core/ml/numerics/row-matrix.ts';
import { defineStep, findArgmax, groupRowsByClass, type Fitted, type TrainingSet } from '#core/ml/stage.ts';

export function pickColumns(columns: ArrayLike<number>): (row: Float32Array) => Float32Array {
  return (row) => {
    const picked = new Float32Array(columns.length);
    for (let index = 0; index < picked.length; index++) picked[index] = row[columns[index]!]!;
    return picked;
  };
}

const loadSelection = ({ parameters }: Fitted<unknown>): ReturnType<typeof pickColumns> =>
  pickColumns(Int32Array.from(parameters.columns!));

/** Keeps the columns at the zero-based indices in `numbers`. */
export const chosenColumns = defineStep({
  id: 'columns',
  name: 'Chosen columns',
  settings: z.strictObject({ numbers: z.array(z.int().min(0)).min(1) }),
  fit: () => ({}),
  load: ({ settings }) => pickColumns(settings.numbers),
});

/**
 * Returns each feature's ratio of between-class to total variance, which ranks features as the ANOVA F statistic does.
 */
function computeExplainedVarianceRatios(training: TrainingSet): Float32Array {
  const means = computeColumnMeans(training.rows);
  const classes = groupRowsByClass(training).map((rows) => ({ count: rows.length, centre: computeColumnMeans(rows) }));
  return computeColumnVariances(training.rows, means).map((variance, column) => {
    const between = classes.reduce(
      (sum, { count, centre }) => sum + count * (centre[column]! - means[column]!) ** 2,
      0,
    );
    return variance > 0 ? between / training.rows.length / variance || 0 : 0;
  });
}

/** Keeps the `count` features with the highest ANOVA F or, without `count`, the top fraction `share`. */
export const bestFeatures = defineStep({
  id: 'best-features',
  name: 'Best features by ANOVA',
  settings: z.strictObject({ count: z.int().min(1).optional(), share: z.number().positive().max(1).default(0.2) }),
  fit(training, { count, share: fraction }) {
    const merit = computeExplainedVarianceRatios(training);
    const ranked = Float32Array.from(merit.keys()).sort((left, right) => merit[right]! - merit[left]!);
    return { columns: ranked.slice(0, count ?? Math.ceil(fraction * ranked.length)).sort() };
  },
  load: loadSelection,
});

/** Each column, centred and of length 1, so that a dot product is a correlation. */
function computeUnitColumns(rows: readonly Float32Array[]): Float32Array[] {
  const means = computeColumnMeans(rows);
  return Array.from(computeColumnVariances(rows, means), (variance, column) =>
    Float32Array.from(rows, (row) => (row[column]! - means[column]!) / Math.sqrt(variance * rows.length) || 0),
  );
}

/**
 * Correlation-based feature selection (Hall 1999): a forward search for features that correlate with the class but not
 * with each other. It stops at `count` features or, without `count`, when the merit stops increasing.
 */
export const correlationSelection = defineStep({
  id: 'correlation-selection',
  name: 'Correlation-based selection',
  settings: z.strictObject({ count: z.int().min(1).optional() }),
  fit(training, { count }) {
    const relevance = computeExplainedVarianceRatios(training).map(Math.sqrt);
    const columns = computeUnitColumns(training.rows);
    const redundancies = new Float64Array(columns.length);
    const chosen: number[] = [];
    let relevanceSum = 0;
    let redundancySum = 0;
    let merit = -1;
    while (chosen.length < Math.min(count ?? Infinity, columns.length)) {
      const merits = relevance.map((columnRelevance, column) =>
        chosen.includes(column)
          ? -1
          : (relevanceSum + columnRelevance) /
            Math.sqrt(chosen.length + 1 + 2 * (redundancySum + redundancies[column]!)),
      );
      const best = findArgmax(merits);
      if (count === undefined && merits[best]! <= merit + 1e-6) break;
      chosen.push(best);
      relevanceSum += relevance[best]!;
      redundancySum += redundancies[best]!;
      merit = merits[best]!;
      columns.forEach((values, column) => {
        redundancies[column]! += Math.abs(computeDotProduct(values, columns[best]!));
      });
    }
    return { columns: Float32Array.from(chosen).sort() };
  },
  load: loadSelection,
});

const MAX_GENES = 5000;
/** Fitness penalty for selecting all features. It breaks near-ties in favour of the smaller subset. */
const FEATURE_COUNT_PENALTY = 0.02;

/** Evolves feature subsets. Fitness is the inner cross-validation accuracy of the `judge` classifier. */
export const geneticSelection = defineStep({
  id: 'genetic-selection',
  name: 'Genetic selection',
  settings: z.strictObject({
    population: z.int().min(2).max(1000).default(16),
    generations: z.int().min(1).max(1000).default(8),
    judge: memberSchema.default('naive-bayes'),
  }),
  fit(training, { population, generations, judge: evaluator }, context) {
    const { random } = context;
    const features = [...training.rows[0]!.keys()];
    if (features.length > MAX_GENES)
      throw new UserError(
        `Genetic selection takes up to ${MAX_GENES} features, and there are ${features.length}. Put "best-features" before it.`,
      );
    const evaluateFitness = (genes: boolean[]): { genes: boolean[]; fitness: number } => {
      const columns = features.filter((feature) => genes[feature]);
      if (columns.length === 0) return { genes, fitness: -Infinity };
      const reduced = { ...training, rows: training.rows.map(pickColumns(columns)), width: columns.length };
      const accuracy = computeInnerAccuracy(toPipelinePlan(evaluator), reduced, context);
      return { genes, fitness: accuracy - (FEATURE_COUNT_PENALTY * columns.length) / features.length };
    };
    const createPopulation = (createGenes: () => boolean[]): ReturnType<typeof evaluateFitness>[] =>
      Array.from({ length: population }, () => evaluateFitness(createGenes()));
    let pool = [
      evaluateFitness(features.map(() => true)),
      ...createPopulation(() => features.map(() => random.nextUniform() < 0.5)),
    ];
    for (let generation = 0; generation <= generations; generation++) {
      const parents = pool.sort((left, right) => right.fitness - left.fitness).slice(0, population);
      // Tournament selection of size 2; `parents` is sorted by fitness.
      const drawParent = (): boolean[] =>
        parents[Math.min(random.nextInteger(population), random.nextInteger(population))]!.genes;
      const crossOver = (): boolean[] => {
        const pair = [drawParent(), drawParent()];
        return features.map(
          (feature) => pair[random.nextInteger(2)]![feature] !== random.nextUniform() < 1 / features.length,
        );
      };
      pool = generation < generations ? [...parents, ...createPopulation(crossOver)] : parents;
    }
    return { columns: Float32Array.from(features.filter((feature) => pool[0]!.genes[feature])) };
  },
  load: loadSelection,
});
