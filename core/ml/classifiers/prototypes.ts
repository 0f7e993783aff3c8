import { z } from 'zod';
import type { KernelModule } from '#core/base/kernels.ts';
import type { Random } from '#core/base/random.ts';
import { computeColumnMeans, computeSum } from '#core/base/statistics.ts';
import { createRowMatrix, joinRows, findNearest, splitRows } from '#core/ml/numerics/row-matrix.ts';
import type { StageParameters } from '#core/ml/plan.ts';
import {
  defineClassifier,
  findArgmax,
  packList,
  unpackList,
  normalise,
  groupRowsByClass,
  toLogScores,
  type Classify,
  type Fitted,
  type LoadContext,
  type TrainingSet,
} from '#core/ml/stage.ts';

const countSchema = z.int().min(1).max(1000);
const MAX_KMEANS_ITERATIONS = 50;

/** Packs prototype points and their per-class vote weights as stage parameters. */
function packPrototypes(points: readonly Float32Array[], votes: readonly number[][]): StageParameters {
  return { ...packList('point', points), votes: joinRows(votes) };
}

function loadPrototypes(
  { parameters, classCount }: Fitted<unknown>,
  module: KernelModule,
  neighbourCount: number,
): Classify {
  const matrix = createRowMatrix(module, unpackList('point', parameters));
  const votes = splitRows(parameters.votes!, classCount);
  return (row) => {
    const closest = findNearest(matrix.computeSquaredDistances(row), neighbourCount);
    return toLogScores(
      Array.from(votes[0]!, (_, classIndex) => closest.reduce((sum, index) => sum + votes[index]![classIndex]!, 0)),
    );
  };
}

const loadNearestPrototype = (fitted: Fitted<unknown>, { module }: LoadContext): Classify =>
  loadPrototypes(fitted, module, 1);

export const nearestNeighbours = defineClassifier({
  id: 'knn',
  name: 'Nearest neighbours',
  settings: z.strictObject({ k: countSchema.default(5) }),
  fit: ({ rows, classes, classWeights }) =>
    packPrototypes(
      rows,
      classes.map((classIndex) => classWeights.map((weight, index) => (index === classIndex ? weight : 0))),
    ),
  load: (fitted, { module }) => loadPrototypes(fitted, module, fitted.settings.k),
});

/** Scores each class by the distance to its nearest prototype. All classes have the same number of prototypes. */
function loadClassPoints({ parameters, classCount }: Fitted<unknown>, { module }: LoadContext): Classify {
  const points = unpackList('point', parameters);
  const matrix = createRowMatrix(module, points);
  return (row) =>
    splitRows(matrix.computeSquaredDistances(row), points.length / classCount).map(
      (classDistances) => -Math.min(...classDistances) / 2,
    );
}

export const nearestCentroid = defineClassifier({
  id: 'nearest-centroid',
  name: 'Nearest centroid',
  settings: z.strictObject({}),
  fit: (training) => packList('point', groupRowsByClass(training).map(computeColumnMeans)),
  load: loadClassPoints,
});

function assignClusters(
  rows: readonly Float32Array[],
  points: readonly Float32Array[],
  module: KernelModule,
): number[] {
  const matrix = createRowMatrix(module, points);
  return rows.map((row) => findNearest(matrix.computeSquaredDistances(row), 1)[0]!);
}

/** Lloyd's algorithm from a k-means++ start. */
function computeClusterCentres(
  rows: readonly Float32Array[],
  clusterCount: number,
  module: KernelModule,
  random: Random,
): Float32Array[] {
  const matrix = createRowMatrix(module, rows);
  let centres = [rows[random.nextInteger(rows.length)]!];
  const minDistances = new Float32Array(rows.length).fill(Infinity);
  while (centres.length < clusterCount) {
    matrix.computeSquaredDistances(centres.at(-1)!).forEach((distance, index) => {
      minDistances[index] = Math.min(minDistances[index]!, distance);
    });
    let remainingWeight = random.nextUniform() * computeSum(minDistances);
    const sampledIndex = minDistances.findIndex((distance) => {
      remainingWeight -= distance;
      return remainingWeight < 0;
    });
    centres.push(rows.at(sampledIndex)!);
  }
  let previousAssignments: number[] = [];
  for (let iteration = 0; iteration < MAX_KMEANS_ITERATIONS; iteration++) {
    const assignments = assignClusters(rows, centres, module);
    if (assignments.every((cluster, index) => cluster === previousAssignments[index])) break;
    const members = Map.groupBy(rows, (_, index) => assignments[index]);
    centres = centres.map((centre, cluster) =>
      members.has(cluster) ? computeColumnMeans(members.get(cluster)!) : centre,
    );
    previousAssignments = assignments;
  }
  return centres;
}

/** Labels each point with the class distribution of the rows nearest to it, and drops points with no rows. */
function labelPoints(points: readonly Float32Array[], training: TrainingSet, module: KernelModule): StageParameters {
  const { rows, classes, classWeights } = training;
  const votes = points.map(() => classWeights.map(() => 0));
  assignClusters(rows, points, module).forEach((cluster, index) => {
    votes[cluster]![classes[index]!]! += classWeights[classes[index]!]!;
  });
  const isUsed = (_: unknown, index: number): boolean => votes[index]!.some(Boolean);
  return packPrototypes(points.filter(isUsed), votes.filter(isUsed).map(normalise));
}

/** Runs k-means and predicts the class distribution of the nearest cluster. */
export const nearestCluster = defineClassifier({
  id: 'nearest-cluster',
  name: 'Nearest cluster',
  settings: z.strictObject({ clusters: countSchema.default(16) }),
  fit: (training, { clusters: clusterCount }, { module, random }) =>
    labelPoints(computeClusterCentres(training.rows, clusterCount, module, random), training, module),
  load: loadNearestPrototype,
});

function moveTowards(point: Float32Array, row: Float32Array, rate: number): void {
  for (let column = 0; column < point.length; column++) point[column]! += rate * (row[column]! - point[column]!);
}

/**
 * Calls `learn` with each row's nearest point, in random row order. `remainingFraction` falls from 1 to 0 over all
 * epochs.
 */
function runCompetitiveLearning(
  rows: readonly Float32Array[],
  points: readonly Float32Array[],
  epochs: number,
  random: Random,
  learn: (index: number, winner: number, remainingFraction: number) => void,
): void {
  for (let epoch = 0; epoch < epochs; epoch++) {
    random.shuffle([...rows.keys()]).forEach((index, position) => {
      const row = rows[index]!;
      const negativeDistances = points.map((point) => {
        let sum = 0;
        for (let column = 0; column < row.length; column++) sum -= (row[column]! - point[column]!) ** 2;
        return sum;
      });
      learn(index, findArgmax(negativeDistances), 1 - (epoch + position / rows.length) / epochs);
    });
  }
}

/** Kohonen's LVQ1: the nearest prototype moves towards a row of its class, and away from any other. */
export const vectorQuantisation = defineClassifier({
  id: 'lvq',
  name: 'Learning vector quantisation',
  settings: z.strictObject({
    prototypes: countSchema.default(4),
    epochs: countSchema.default(10),
    learningRate: z.number().positive().max(1).default(0.02),
  }),
  fit(training, { prototypes, epochs, learningRate }, { module, random }) {
    const { rows, classes, classWeights } = training;
    const points = groupRowsByClass(training).flatMap((classRows) =>
      computeClusterCentres(classRows, prototypes, module, random).map((centre) => centre.slice()),
    );
    runCompetitiveLearning(rows, points, epochs, random, (index, winner, remainingFraction) => {
      const classIndex = classes[index]!;
      const sign = Math.floor(winner / prototypes) === classIndex ? 1 : -1;
      moveTowards(
        points[winner]!,
        rows[index]!,
        sign * Math.min(1, learningRate * remainingFraction * classWeights[classIndex]!),
      );
    });
    return packList('point', points);
  },
  load: loadClassPoints,
});

/** Kohonen's map, on a square grid. Its cells are labelled afterwards. */
export const selfOrganisingMap = defineClassifier({
  id: 'som',
  name: 'Self-organising map',
  settings: z.strictObject({
    side: z.int().min(2).max(30).default(6),
    epochs: countSchema.default(5),
    learningRate: z.number().positive().max(1).default(0.3),
  }),
  fit(training, { side, epochs, learningRate }, { module, random }) {
    const { rows } = training;
    const points = Array.from({ length: side * side }, () => rows[random.nextInteger(rows.length)]!.slice());
    runCompetitiveLearning(rows, points, epochs, random, (index, winner, remainingFraction) => {
      const radius = 0.3 + (side / 2) * remainingFraction ** 2;
      points.forEach((point, cell) => {
        const squaredGridDistance =
          ((cell % side) - (winner % side)) ** 2 + (Math.floor(cell / side) - Math.floor(winner / side)) ** 2;
        const influence = Math.exp(-squaredGridDistance / (2 * radius ** 2));
        if (influence > 0.01) moveTowards(point, rows[index]!, learningRate * remainingFraction * influence);
      });
    });
    return labelPoints(points, training, module);
  },
  load: loadNearestPrototype,
});
