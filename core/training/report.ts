import type { Split } from './split-plan.ts';
import { UserError } from '#core/base/errors.ts';
import { computeMean, computeMedian } from '#core/base/statistics.ts';
import type { CandidateSummary, ShardResult, TaskPurpose } from './cross-validation.ts';
import {
  computeBalancedAccuracy,
  computeConfidenceHalfWidth,
  scorePredictions,
  type ClassificationMetrics,
  type Prediction,
} from './metrics.ts';

const MAX_RANKED_FEATURES = 20;

export interface CurvePoint {
  /** The number of participants or features trained on. */
  size: number;
  balancedAccuracy: number;
  fitMs: number;
  classifyMs: number;
}

export interface ModelReport
  extends
    ClassificationMetrics,
    Pick<CandidateSummary, 'model' | 'name' | 'caution' | 'liveRefusal' | 'classes' | 'unit' | 'featureCount'> {
  /**
   * Scores from a shuffled split. Training and test participants overlap, so they do not estimate accuracy on new
   * participants.
   */
  leaky?: Pick<ClassificationMetrics, 'accuracy' | 'balancedAccuracy' | 'macroF1'>;
  /** Time for one fit, and per-window time for each other stage. */
  timesMs?: { fit: number; filter?: number; features?: number; classify: number };
  /** Mean paired difference from the best model over participants, with its 95% interval. */
  behindBest?: { difference: number; interval: number };
  importance?: { feature: string; loss: number }[];
  learningCurve?: CurvePoint[];
  featureCurve?: CurvePoint[];
}

/** The request parameters that the report repeats. */
export interface ReportHeading {
  recipe: string;
  options: string[];
  split: Split | 'test-study';
  /** Whether times are reported. They are the only figures that differ from run to run. */
  isTimed: boolean;
}

/** The top-level scores are those of the first requested model. */
export interface Evaluation extends ModelReport, Omit<ReportHeading, 'isTimed'> {
  /** Balanced accuracy of control models that use one confounding variable. */
  controls?: { timeAlone: number; movementAlone?: number };
  /** If several models were asked for: all of them, best first. */
  ranking?: ModelReport[];
}

/** The output of `evaluate --shard`. */
export interface Shard extends ShardResult {
  format: 'stresslab-shard';
  heading: ReportHeading;
  /** Identical for all shards of one experiment. */
  fingerprint: string;
}

type Tasks = ShardResult['tasks'];

export const collectPredictions = (tasks: Tasks): (Prediction & { index: number })[] =>
  tasks.flatMap(({ verdicts: predictions }) => predictions).sort((left, right) => left.index - right.index);

export const filterTasks = (tasks: Tasks, model: string, kind: TaskPurpose['kind']): Tasks =>
  tasks.filter((task) => task.model === model && task.kind === kind);

function computeCurvePoint(size: number, tasks: Tasks): CurvePoint {
  return {
    size,
    balancedAccuracy: computeBalancedAccuracy(collectPredictions(tasks)),
    fitMs: computeMedian(tasks.map(({ fitMs }) => fitMs)),
    classifyMs: computeMedian(tasks.map(({ classifyMs }) => classifyMs)),
  };
}

const computeCurve = (tasks: Tasks): CurvePoint[] =>
  [...Map.groupBy(tasks, ({ size }) => size!)].map(([size, sizeTasks]) => computeCurvePoint(size, sizeTasks));

function createModelReport(summary: CandidateSummary, tasks: Tasks, isTimed: boolean): ModelReport {
  const { stepS, featureNames, trainedParticipants, timesMs, ...description } = summary;
  const selectTasks = (kind: TaskPurpose['kind']): Tasks => filterTasks(tasks, summary.model, kind);
  const scoreTasks = (selectedTasks: Tasks): ClassificationMetrics =>
    scorePredictions(collectPredictions(selectedTasks), stepS ?? NaN, summary.classes.length);
  const report: ModelReport = { ...description, ...scoreTasks(selectTasks('honest')) };
  const fullSizePoint = computeCurvePoint(trainedParticipants, selectTasks('honest'));
  if (isTimed) report.timesMs = { fit: fullSizePoint.fitMs, ...timesMs, classify: fullSizePoint.classifyMs };
  if (selectTasks('leaky').length > 0) {
    const { accuracy, balancedAccuracy: balanced, macroF1 } = scoreTasks(selectTasks('leaky'));
    report.leaky = { accuracy, balancedAccuracy: balanced, macroF1 };
  }
  const losses = selectTasks('honest').flatMap(({ importance }) => (importance ? [importance] : []));
  if (losses.length > 0) {
    report.importance = featureNames!
      .map((feature, column) => ({ feature, loss: computeMean(losses.map((fold) => fold[column]!)) }))
      .sort((left, right) => right.loss - left.loss)
      .slice(0, MAX_RANKED_FEATURES);
  }
  if (selectTasks('participants').length > 0)
    report.learningCurve = [...computeCurve(selectTasks('participants')), fullSizePoint];
  if (selectTasks('features').length > 0) report.featureCurve = computeCurve(selectTasks('features'));
  return report;
}

function rankReports(reports: readonly ModelReport[]): ModelReport[] {
  const [best, ...others] = reports.toSorted((left, right) => right.balancedAccuracy - left.balancedAccuracy);
  const behind = others.map((report) => {
    const differences = Object.entries(report.byParticipant)
      .map(([participant, score]) => best!.byParticipant[participant]! - score)
      .filter(Number.isFinite);
    return {
      ...report,
      behindBest: { difference: computeMean(differences), interval: computeConfidenceHalfWidth(differences) },
    };
  });
  return [best!, ...behind];
}

/** Merges all shards of an experiment, in any order, into its report. */
export function mergeShards(shards: readonly Shard[]): Evaluation {
  const { heading, fingerprint, entrants, taskCount } = shards[0]!;
  if (shards.some((shard) => shard.fingerprint !== fingerprint))
    throw new UserError(
      'These shards come from different data or settings. Run every shard with the same command, changing only its number.',
    );
  const tasksByIndex = new Map(shards.flatMap((shard) => shard.tasks.map((task) => [task.task, task])));
  if (tasksByIndex.size < taskCount)
    throw new UserError(
      `These shards hold ${tasksByIndex.size} of the ${taskCount} folds. Add the file of every shard.`,
    );
  const tasks = [...tasksByIndex.values()].sort((left, right) => left.task - right.task);
  const { isTimed, ...request } = heading;
  const reports = entrants.map((summary) => createModelReport(summary, tasks, isTimed));
  const [timeAlone, movementAlone] = (['timeAlone', 'movementAlone'] as const).map((kind) => {
    const controlTasks = filterTasks(tasks, entrants[0]!.model, kind);
    return controlTasks.length > 0 ? computeBalancedAccuracy(collectPredictions(controlTasks)) : undefined;
  });
  return {
    ...request,
    ...reports[0]!,
    controls: timeAlone === undefined ? undefined : { timeAlone, movementAlone },
    ranking: reports.length > 1 ? rankReports(reports) : undefined,
  };
}
