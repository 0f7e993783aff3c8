import { UserError } from '#core/base/errors.ts';
import { computeMean } from '#core/base/statistics.ts';
import type { PipelinePlan } from './plan.ts';
import { findArgmax, selectRows, type FitContext, type TrainingSet } from './stage.ts';

interface InnerFold {
  trainingIndices: number[];
  validationIndices: number[];
}

/**
 * Splits row indices into folds by group. A single group, as in a personal model, is split into contiguous time blocks
 * within each class.
 */
export function createInnerFolds({ groups, classes }: TrainingSet, foldCount: number): InnerFold[] {
  const groupNames = [...new Set(groups)];
  const indices = [...groups.keys()];
  const foldIndices = groups.map((group) => groupNames.indexOf(group) % foldCount);
  if (groupNames.length === 1) {
    for (const members of Map.groupBy(indices, (index) => classes[index]).values())
      members.forEach((index, position) => {
        foldIndices[index] = Math.floor((position * foldCount) / members.length);
      });
  }
  const classCount = new Set(classes).size;
  const folds = [...Map.groupBy(indices, (index) => foldIndices[index])]
    .map(([fold, validationIndices]) => ({
      validationIndices,
      trainingIndices: indices.filter((index) => foldIndices[index] !== fold),
    }))
    .filter(({ trainingIndices }) => new Set(trainingIndices.map((index) => classes[index])).size === classCount);
  if (
    new Set(folds.flatMap(({ validationIndices }) => validationIndices.map((index) => classes[index]))).size ===
    classCount
  )
    return folds;
  throw new UserError(
    `Too few participants have every class to split the training data again: ${groupNames.length} participants, ${classCount} classes, ${foldCount} inner folds. Add participants.`,
  );
}

/** Returns the class-weighted accuracy of `plan` under three-fold grouped cross-validation of `training`. */
export function computeInnerAccuracy(plan: PipelinePlan, training: TrainingSet, context: FitContext): number {
  const { rows, classes, classWeights } = training;
  const weightedHits = createInnerFolds(training, 3).flatMap(({ trainingIndices, validationIndices }) => {
    const classify = context.loadMember(context.fitMember(plan, selectRows(training, trainingIndices)));
    return validationIndices.map((index) =>
      findArgmax(classify(rows[index]!)) === classes[index] ? classWeights[classes[index]]! : 0,
    );
  });
  return computeMean(weightedHits);
}
