import { z } from 'zod';
import { computeInnerAccuracy, createInnerFolds } from '#core/ml/inner-split.ts';
import { memberSchema, toPipelinePlan, type Pipeline, type PipelinePlan } from '#core/ml/plan.ts';
import {
  defineClassifier,
  findArgmax,
  getOutputCount,
  toLogScores,
  softmax,
  computeStressScore,
  selectRows,
  type Classify,
  type FitContext,
  type TrainingSet,
} from '#core/ml/stage.ts';

const membersSchema = z.array(memberSchema).min(1).max(100);

/** The weighted mean of its members' probabilities. */
export const average = defineClassifier({
  id: 'average',
  name: 'Averaging ensemble',
  getMembers: ({ members }) => members.map(toPipelinePlan),
  settings: z.strictObject({
    members: membersSchema.default(['svm', 'logistic', 'extra-trees']),
    /** One weight per member. Missing entries default to 1. */
    weights: z.array(z.number().positive()).default([]),
  }),
  fit: (training, { members }, context) => members.map((member) => context.fitMember(toPipelinePlan(member), training)),
  load({ members, settings: { weights }, classCount }, context) {
    const classifiers = members.map((member) => context.loadMember(member));
    return (row) => {
      const probabilitySums = new Array<number>(classCount).fill(0);
      classifiers.forEach((classify, member) => {
        softmax(classify(row)).forEach((probability, classIndex) => {
          probabilitySums[classIndex]! += (weights[member] ?? 1) * probability;
        });
      });
      return toLogScores(probabilitySums);
    };
  },
});

/** Fits one binary member per class. The class whose member has the highest log-odds is predicted. */
export const oneVersusAll = defineClassifier({
  id: 'one-versus-all',
  name: 'One-versus-all',
  getMembers: ({ member }) => [toPipelinePlan(member)],
  settings: z.strictObject({ member: memberSchema.default('logistic') }),
  fit: (training, { member }, context) =>
    [...training.classWeights.keys()].slice(-getOutputCount(training.classWeights.length)).map((classIndex) => {
      const classes = training.classes.map((rowClass) => Number(rowClass === classIndex));
      return context.fitMember(toPipelinePlan(member), { ...training, classes, classWeights: [1, 1] });
    }),
  load({ members }, context) {
    const classifiers = members.map((member) => context.loadMember(member));
    if (classifiers.length === 1) return classifiers[0]!;
    return (row) => classifiers.map((classify) => computeStressScore(classify(row)));
  },
});

function concatenateProbabilities(classifiers: readonly Classify[]): (row: Float32Array) => Float32Array {
  return (row) =>
    Float32Array.from(
      classifiers.flatMap((classify) => {
        const probabilities = softmax(classify(row));
        return probabilities.slice(-getOutputCount(probabilities.length));
      }),
    );
}

function fitMembers(plans: readonly PipelinePlan[], training: TrainingSet, context: FitContext): Pipeline[] {
  return plans.map((plan) => context.fitMember(plan, training));
}

/** Fits `final` on the members' out-of-fold probabilities, with folds split by participant. */
export const stacking = defineClassifier({
  id: 'stacking',
  name: 'Stacking',
  getMembers: ({ members, final }) => [...members, final].map(toPipelinePlan),
  settings: z.strictObject({
    members: membersSchema.default(['logistic', 'lda', 'qda']),
    final: memberSchema.default('random-forest'),
    folds: z.int().min(2).max(100).default(5),
  }),
  fit(training, { members, final, folds }, context) {
    const plans = members.map(toPipelinePlan);
    const splits = createInnerFolds(training, folds);
    const rows = splits.flatMap(({ trainingIndices, validationIndices }) => {
      const computeMetaFeatures = concatenateProbabilities(
        fitMembers(plans, selectRows(training, trainingIndices), context).map((member) => context.loadMember(member)),
      );
      return validationIndices.map((index) => computeMetaFeatures(training.rows[index]!));
    });
    const outOfFold = selectRows(
      training,
      splits.flatMap((split) => split.validationIndices),
    );
    const finalClassifier = context.fitMember(toPipelinePlan(final), { ...outOfFold, rows, width: rows[0]!.length });
    return [...fitMembers(plans, training, context), finalClassifier];
  },
  load({ members }, context) {
    const classifiers = members.map((member) => context.loadMember(member));
    const computeMetaFeatures = concatenateProbabilities(classifiers.slice(0, -1));
    const finalClassifier = classifiers.at(-1)!;
    return (row) => finalClassifier(computeMetaFeatures(row));
  },
});

/** Selects the member with the best inner cross-validation accuracy, and fits it on the whole training set. */
export const bestOfClassifier = defineClassifier({
  id: 'best-of',
  name: 'Best of several',
  settings: z.strictObject({ members: membersSchema.default(['svm', 'logistic']) }),
  getMembers: ({ members }) => members.map(toPipelinePlan),
  fit(training, { members }, context) {
    const plans = members.map(toPipelinePlan);
    const accuracies = plans.map((plan) => computeInnerAccuracy(plan, training, context));
    return [context.fitMember(plans[findArgmax(accuracies)]!, training)];
  },
  load: ({ members }, context) => context.loadMember(members[0]!),
});
