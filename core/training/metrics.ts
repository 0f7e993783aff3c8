import {
  computeMean,
  computeMedian,
  computeSigmoid,
  computeStandardDeviation,
  computeSum,
} from '#core/base/statistics.ts';
import type { Example } from './examples.ts';
import { computeBalancedWeights } from '#core/ml/stage.ts';

const MAX_ROC_POINTS = 100;

/** A window's ground truth and a model's prediction for it. */
export interface Prediction extends Pick<Example, 'participant' | 'isStress' | 'endS' | 'intoSpanS'> {
  /** The log-odds of stress; absent if the model withheld. */
  score?: number | undefined;
  /** The true class; `guess` is the predicted class. With two classes they follow from `isStress` and `score`. */
  classIndex?: number;
  guess?: number | undefined;
}

/** Stress is the positive class. A withheld window counts as wrong everywhere but in `accuracyWhenAnswered` and the ROC. */
export interface ClassificationMetrics {
  participants: number;
  windows: number;
  accuracy: number;
  balancedAccuracy: number;
  macroF1: number;
  sensitivity: number;
  specificity: number;
  /** Scores of the majority-class baseline. */
  majority: { accuracy: number; balancedAccuracy: number };
  coverage: number;
  coverageByClass: { stress: number; calm: number };
  accuracyWhenAnswered: number;
  /** Half the width of the 95% interval of the mean of the participants' balanced accuracies. */
  interval: number;
  /** Runs of stress estimates for each hour of calm windows. */
  falseAlarmsPerHour: number;
  /** The median time from the start of a stress span to its first stress estimate, among spans that had one. */
  onsetDelayS: number;
  byParticipant: Record<string, number>;
  /** Rows are true classes and columns predicted classes. The last column counts withheld predictions. */
  confusion: number[][];
  /** Points of [false positive rate, true positive rate], and the area under them. */
  roc: [number, number][];
  auc: number;
}

const getTrueClass = ({ classIndex, isStress }: Pick<Prediction, 'classIndex' | 'isStress'>): number =>
  classIndex ?? Number(isStress);
const getPredictedClass = ({ guess, score }: Prediction): number | undefined =>
  score === undefined ? undefined : (guess ?? Number(score > 0));
const isAnswered = ({ score }: Prediction): boolean => score !== undefined;
const isCorrect = (prediction: Prediction): boolean => getPredictedClass(prediction) === getTrueClass(prediction);
const computeFraction = (predictions: readonly Prediction[], predicate: (prediction: Prediction) => boolean): number =>
  predictions.filter(predicate).length / predictions.length;

export function computeBalancedAccuracy(predictions: readonly Prediction[]): number {
  return computeMean(
    [...Map.groupBy(predictions, getTrueClass).values()].map((members) => computeFraction(members, isCorrect)),
  );
}

/** Half the width of the 95% interval of a mean over participants. */
export const computeConfidenceHalfWidth = (values: readonly number[]): number =>
  (1.96 * computeStandardDeviation(values)) / Math.sqrt(values.length - 1);

function computeRoc(predictions: readonly Prediction[]): Pick<ClassificationMetrics, 'roc' | 'auc'> {
  const ranked = predictions.filter(isAnswered).sort((left, right) => right.score! - left.score!);
  const positives = ranked.filter(({ isStress }) => isStress).length;
  const points: [number, number][] = [[0, 0]];
  let truePositives = 0;
  let auc = 0;
  ranked.forEach(({ isStress, score }, index) => {
    truePositives += Number(isStress);
    if (score === ranked[index + 1]?.score) return;
    const [previousFalsePositiveRate, previousTruePositiveRate] = points.at(-1)!;
    const falsePositiveRate = (index + 1 - truePositives) / (ranked.length - positives);
    const truePositiveRate = truePositives / positives;
    auc += ((falsePositiveRate - previousFalsePositiveRate) * (truePositiveRate + previousTruePositiveRate)) / 2;
    points.push([falsePositiveRate, truePositiveRate]);
  });
  const stride = Math.ceil(points.length / MAX_ROC_POINTS);
  const roc = points.filter((_, index) => index % stride === 0 || index === points.length - 1);
  return ranked.length > 0 && Number.isFinite(auc) ? { roc, auc } : { roc: [], auc: NaN };
}

/** `predictions` are in time order within each visit, and `stepS` apart within a span. */
export function scorePredictions(
  predictions: readonly Prediction[],
  stepS: number,
  classCount = 2,
): ClassificationMetrics {
  const isPredictedStress = (prediction: Prediction): boolean => getPredictedClass(prediction) === classCount - 1;
  const stressed = predictions.filter(({ isStress }) => isStress);
  const calm = predictions.filter(({ isStress }) => !isStress);
  const confusion = Array.from({ length: classCount }, () => new Array<number>(classCount + 1).fill(0));
  for (const prediction of predictions)
    confusion[getTrueClass(prediction)]![getPredictedClass(prediction) ?? classCount]!++;
  const sizes = confusion.map((row) => computeSum(row));
  const f1s = confusion.map(
    (row, classIndex) =>
      (2 * row[classIndex]!) / (sizes[classIndex]! + computeSum(confusion.map((counts) => counts[classIndex]!))),
  );
  const participantGroups = [...Map.groupBy(predictions, ({ participant }) => participant)];
  const byParticipant = participantGroups.map(
    ([participant, group]) => [participant, computeBalancedAccuracy(group)] as const,
  );
  const falseAlarms = calm.filter((prediction, index) => {
    const previous = calm[index - 1];
    return (
      isPredictedStress(prediction) &&
      !(previous && isPredictedStress(previous) && previous.intoSpanS < prediction.intoSpanS)
    );
  });
  const stressSpans = Map.groupBy(
    stressed,
    (prediction) => `${prediction.participant} ${(prediction.endS - prediction.intoSpanS).toFixed(3)}`,
  );
  return {
    participants: participantGroups.length,
    windows: predictions.length,
    accuracy: computeFraction(predictions, isCorrect),
    balancedAccuracy: computeBalancedAccuracy(predictions),
    macroF1: computeMean(f1s.filter(Number.isFinite)),
    sensitivity: computeFraction(stressed, isPredictedStress),
    specificity: computeFraction(calm, (prediction) => isAnswered(prediction) && !isPredictedStress(prediction)),
    majority: { accuracy: Math.max(...sizes) / predictions.length, balancedAccuracy: 1 / sizes.filter(Boolean).length },
    coverage: computeFraction(predictions, isAnswered),
    coverageByClass: { stress: computeFraction(stressed, isAnswered), calm: computeFraction(calm, isAnswered) },
    accuracyWhenAnswered: computeFraction(predictions.filter(isAnswered), isCorrect),
    interval: computeConfidenceHalfWidth(byParticipant.map(([, score]) => score)),
    falseAlarmsPerHour: falseAlarms.length / ((calm.length * stepS) / 3600),
    onsetDelayS: stepS
      ? computeMedian([...stressSpans.values()].flatMap((span) => span.find(isPredictedStress)?.intoSpanS ?? []))
      : NaN,
    byParticipant: Object.fromEntries(byParticipant),
    confusion,
    ...computeRoc(predictions),
  };
}

/**
 * Fits the Platt scaling slope on out-of-fold predictions. There is no intercept, so probability 0.5 remains the
 * evaluated decision threshold.
 */
export function fitProbabilitySlope(predictions: readonly Prediction[]): number {
  const answered = predictions.filter(isAnswered);
  const weights = computeBalancedWeights(
    answered.map(({ isStress }) => Number(isStress)),
    2,
  );
  let slope = 0;
  for (let iteration = 0; iteration < 25; iteration++) {
    // Starting from a unit prior keeps the slope finite when the classes separate perfectly.
    let gradient = slope;
    let curvature = 1;
    for (const { score, isStress } of answered) {
      const probability = computeSigmoid(slope * score!);
      const weight = weights[Number(isStress)]!;
      gradient += weight * (probability - Number(isStress)) * score!;
      curvature += weight * probability * (1 - probability) * score! ** 2;
    }
    slope -= gradient / curvature;
  }
  return Math.max(slope, 0);
}
