import { computeMean } from '#core/base/statistics.ts';
import { fitPipeline, loadClassifier, type PipelinePlan } from '#core/ml/pipeline.ts';
import type { StagePlan } from '#core/ml/plan.ts';
import { STEPS } from '#core/ml/registry.ts';
import { findArgmax, type FitContext, type PipelineStep } from '#core/ml/stage.ts';
import { kernels } from './live-estimation.ts';

export function createTable(values: readonly number[][], classes: number[], width = values[0]!.length) {
  const classCount = Math.max(...classes) + 1;
  const rows = values.map((row) => Float32Array.from(row));
  const groups = classes.map((_, index) => String(index % 5));
  return { rows, classes, classCount, classWeights: new Array<number>(classCount).fill(1), groups, width };
}

export type Table = ReturnType<typeof createTable>;

export const fitPlan = (plan: PipelinePlan, training: Table, seed = 1) =>
  fitPipeline({ balanced: false, ...plan }, training, kernels, seed);

export const predictClasses = (plan: PipelinePlan, training: Table, { rows }: Table) =>
  rows.map(loadClassifier(fitPlan(plan, training), kernels)).map(findArgmax);

export const computeAgreement = (actual: number[], expected: ArrayLike<number | string>) =>
  computeMean(actual.map((classIndex, index) => Number(classIndex === Number(expected[index]))));

/** Fits `steps` to `training` and applies them to `row`. */
export function transformRow(steps: StagePlan[], training: Table, row: Float32Array) {
  return fitPlan({ steps, classifier: 'zero-r' }, training).steps.reduce((prepared, { id, settings, parameters }) => {
    const step = STEPS.find((candidate) => candidate.id === id) as PipelineStep;
    return step.load({ settings, parameters, members: [], classCount: 2 }, { module: kernels } as FitContext)(prepared);
  }, row);
}
