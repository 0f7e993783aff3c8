import type { KernelModule } from '#core/base/kernels.ts';
import { UserError } from '#core/base/errors.ts';
import { createSeededRandom } from '#core/base/random.ts';
import { computeMean } from '#core/base/statistics.ts';
import { getSpanKey, type Dataset, type TrainingSample } from './dataset.ts';
import {
  fitPipeline,
  loadClassifier,
  isPipelineStateful,
  type Pipeline,
  type PipelinePlan,
} from '#core/ml/pipeline.ts';
import type { Prediction } from './metrics.ts';
import type { Fold } from './splits.ts';
import { computeBalancedWeights, findArgmax, softmax, computeStressScore, type Classify } from '#core/ml/stage.ts';

/** Target number of permuted rows that a fold classifies to estimate feature importance. */
const IMPORTANCE_TRIALS = 6000;
const MIN_TRIALS_PER_FEATURE = 8;

export interface FitOptions {
  /** A `Pipeline` is a pretrained model, and is not fitted again. */
  plan: PipelinePlan | Pipeline;
  dataset: Pick<Dataset, 'classNames' | 'width'>;
  module: KernelModule;
  seed: number;
}

export interface FoldResult {
  /** `index` is the sample's index in the dataset. */
  verdicts: (Prediction & { index: number })[];
  fitMs: number;
  /** Mean prediction time per row. */
  classifyMs: number;
  /** Permutation importance: for each feature, the mean decrease in the probability of the true class. */
  importance?: number[];
}

const filterUsable = (samples: readonly TrainingSample[]): TrainingSample[] => samples.filter(({ row }) => row);

export const findMissingClass = (
  training: readonly TrainingSample[],
  classNames: readonly string[],
): string | undefined =>
  classNames.find((_, candidateIndex) => !training.some(({ row, classIndex }) => row && classIndex === candidateIndex));

export function fitSamples({ plan, dataset, module, seed }: FitOptions, samples: readonly TrainingSample[]): Pipeline {
  if ('classCount' in plan) return plan;
  const missing = findMissingClass(samples, dataset.classNames);
  if (missing !== undefined) {
    throw new UserError(
      `Training needs usable "${missing}" windows from at least two participants, beyond any baseline that calibrates them. Add sessions with those labels, or choose another recipe.`,
    );
  }
  const training = filterUsable(samples);
  const rows = training.map(({ row }) => row!);
  const classes = training.map(({ classIndex }) => classIndex);
  const groups = training.map(({ participant }) => participant);
  const width = dataset.width ?? rows[0]!.length;
  return fitPipeline(plan, { rows, classes, groups, width, classCount: dataset.classNames.length }, module, seed);
}

function computePermutationImportance(
  classify: Classify,
  testing: readonly TrainingSample[],
  { dataset, seed }: FitOptions,
): number[] | undefined {
  const random = createSeededRandom(seed);
  const featureCount = testing[0]?.row!.length;
  if (featureCount === undefined) return undefined;
  const trials = random.shuffle(testing).slice(0, Math.max(MIN_TRIALS_PER_FEATURE, IMPORTANCE_TRIALS / featureCount));
  const weights = computeBalancedWeights(
    trials.map(({ classIndex }) => classIndex),
    dataset.classNames.length,
  );
  const losses = new Array<number>(featureCount).fill(0);
  for (const { row, classIndex } of trials) {
    const changed = row!.slice();
    const baseProbability = softmax(classify(changed))[classIndex]!;
    const donor = testing[random.nextInteger(testing.length)]!.row!;
    for (let column = 0; column < featureCount; column++) {
      changed[column] = donor[column]!;
      losses[column]! +=
        (weights[classIndex]! * (baseProbability - softmax(classify(changed))[classIndex]!)) / trials.length || 0;
      changed[column] = row![column]!;
    }
  }
  return losses;
}

/** In daily life one self-report covers many windows, so their probabilities are averaged into one prediction. */
function aggregateByPrompt(results: { sample: TrainingSample; scores?: number[] }[]): typeof results {
  const groups = Map.groupBy(results, ({ sample }) => (sample.setting === 'daily' ? getSpanKey(sample) : sample));
  return [...groups.values()].map((group) => {
    if (group.length === 1) return group[0]!;
    const distributions = group.flatMap(({ scores }) => (scores ? [softmax(scores)] : []));
    const scores = distributions[0]?.map((_, index) =>
      Math.log(computeMean(distributions.map((distribution) => distribution[index]!)) + 1e-12),
    );
    return { sample: group.at(-1)!.sample, scores };
  });
}

/** Fits the whole pipeline on the fold's training samples and predicts its test samples. */
export function runFold(
  learner: FitOptions,
  { training, testing }: Fold,
  getSampleIndex: (sample: TrainingSample) => number,
  computesImportance: boolean,
): FoldResult {
  const startMs = performance.now();
  const pipeline = fitSamples(learner, training);
  const fitMs = performance.now() - startMs;
  const statelessClassify = isPipelineStateful(pipeline) ? undefined : loadClassifier(pipeline, learner.module);
  const loadedMs = performance.now();
  const results = [...Map.groupBy(testing, ({ visit }) => visit).values()].flatMap((visitSamples) => {
    const classify = statelessClassify ?? loadClassifier(pipeline, learner.module);
    return visitSamples.map((sample) => {
      const scores = sample.row && classify(sample.row);
      return { sample, scores: scores?.every(Number.isFinite) ? scores : undefined };
    });
  });
  const classifyMs = (performance.now() - loadedMs) / Math.max(1, filterUsable(testing).length);
  const predictions = aggregateByPrompt(results).map(({ sample, scores }) => {
    const { participant, isStress, classIndex, endS, intoSpanS } = sample;
    const prediction = scores && { score: computeStressScore(scores), guess: findArgmax(scores) };
    return { index: getSampleIndex(sample), participant, isStress, classIndex, endS, intoSpanS, ...prediction };
  });
  const importance =
    computesImportance && statelessClassify
      ? computePermutationImportance(statelessClassify, filterUsable(testing), learner)
      : undefined;
  return { verdicts: predictions, fitMs, classifyMs, importance };
}
