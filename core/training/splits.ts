import type { Split } from './split-plan.ts';
import { UserError } from '#core/base/errors.ts';
import { createSeededRandom } from '#core/base/random.ts';
import { matchesSetting, type Dataset, type TrainingSample } from './dataset.ts';
import type { DatasetConfig } from './recipes.ts';

export interface Fold {
  training: TrainingSample[];
  testing: TrainingSample[];
}

type SplitSettings = Pick<DatasetConfig, 'trainOn' | 'testOn'>;

export const listParticipants = (samples: readonly TrainingSample[]): string[] => [
  ...new Set(samples.map(({ participant }) => participant)),
];

/** Partitions the dataset into training candidates and test samples. */
export function partitionDataset({ samples }: Dataset, { trainOn, testOn }: SplitSettings): Fold {
  const hasTestStudy = samples.some(({ isHeldOut }) => isHeldOut);
  return {
    training: samples.filter(({ setting, isHeldOut }) => matchesSetting(setting, trainOn) && !isHeldOut),
    testing: samples.filter(({ setting, isHeldOut }) => matchesSetting(setting, testOn) && isHeldOut === hasTestStudy),
  };
}

/**
 * Groups test participants by `getFoldKey`. All visits of a fold's test participants are excluded from its training
 * samples.
 */
function splitByParticipant({ training, testing }: Fold, getFoldKey: (participant: string) => unknown): Fold[] {
  return [...Map.groupBy(testing, ({ participant }) => getFoldKey(participant)).values()].map((foldSamples) => {
    const tested = new Set(listParticipants(foldSamples));
    return { testing: foldSamples, training: training.filter(({ participant }) => !tested.has(participant)) };
  });
}

/**
 * Splits each participant's classes into contiguous time blocks. Windows within `separationS` of a test window are not
 * trained on.
 */
function splitByTime(sides: Fold, foldCount: number, { separationS, classNames }: Dataset): Fold[] {
  if (Number.isNaN(separationS))
    throw new UserError('A feature table has no times, so it cannot be split in time. Leave out participants instead.');
  const folds = [...Map.groupBy(sides.testing, ({ participant }) => participant)].flatMap(
    ([person, participantSamples]) => {
      const blockIndices = new Map<TrainingSample, number>();
      for (const members of Map.groupBy(participantSamples, ({ classIndex }) => classIndex).values())
        members.forEach((sample, position) =>
          blockIndices.set(sample, Math.floor((position * foldCount) / members.length)),
        );
      const candidates = sides.training.filter(({ participant }) => participant === person);
      const blocks = [...Map.groupBy(participantSamples, (sample) => blockIndices.get(sample)).values()].map(
        (testing) => {
          const isSeparated = ({ visit, endS }: TrainingSample): boolean =>
            testing.every((tested) => tested.visit !== visit || Math.abs(tested.endS - endS) >= separationS - 1e-6);
          return { testing, training: candidates.filter(isSeparated) };
        },
      );
      const countTrainingClasses = ({ training }: Fold): number =>
        new Set(training.flatMap(({ row, classIndex }) => (row ? [classIndex] : []))).size;
      return blocks.every((block) => countTrainingClasses(block) === classNames.length) ? blocks : [];
    },
  );
  if (folds.length > 0) return folds;
  throw new UserError(
    `No participant has enough of every class (${classNames.join(', ')}) for ${foldCount} stretches of time, ${separationS} s apart. Record longer phases, or leave out participants instead.`,
  );
}

export function createFolds(
  dataset: Dataset,
  config: SplitSettings,
  split: Split,
  foldCount: number,
  seed: number,
): Fold[] {
  const sides = partitionDataset(dataset, config);
  if (split === 'personal') return splitByTime(sides, foldCount, dataset);
  if (split === 'groups') {
    const order = createSeededRandom(seed).shuffle(listParticipants(sides.testing));
    return splitByParticipant(sides, (participant) => order.indexOf(participant) % foldCount);
  }
  // Participants with no training samples can share one fold.
  const trained = new Set(listParticipants(sides.training));
  return splitByParticipant(sides, (participant) => (trained.has(participant) ? participant : undefined));
}

/**
 * Ten folds of shuffled rows, as in several papers. Participants and overlapping windows leak from training into
 * testing.
 */
export function createLeakyFolds(dataset: Dataset, config: SplitSettings, seed: number): Fold[] {
  const { training, testing } = partitionDataset(dataset, config);
  const foldIndices = new Map(
    createSeededRandom(seed)
      .shuffle(testing)
      .map((sample, position) => [sample, position % 10]),
  );
  return [...Map.groupBy(testing, (sample) => foldIndices.get(sample))].map(([fold, foldSamples]) => ({
    testing: foldSamples,
    training: training.filter((sample) => foldIndices.get(sample) !== fold),
  }));
}

/** Limits each fold's training samples to `participantCount` participants, drawn independently per fold. */
export function subsampleParticipants(folds: readonly Fold[], participantCount: number, seed: number): Fold[] {
  return folds.map(({ training, testing }, fold) => {
    const kept = new Set(
      createSeededRandom(seed + fold)
        .shuffle(listParticipants(training))
        .slice(0, participantCount),
    );
    return { testing, training: training.filter(({ participant }) => kept.has(participant)) };
  });
}

export const getMinTrainingParticipantCount = (folds: readonly Fold[]): number =>
  Math.min(...folds.map(({ training }) => listParticipants(training).length));
