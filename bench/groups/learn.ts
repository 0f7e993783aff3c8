import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fitPipeline, loadPipeline } from '#core/ml/pipeline.ts';
import { getStageId, type StagePlan } from '#core/ml/plan.ts';
import { joinRows } from '#core/ml/numerics/row-matrix.ts';
import { createSeededRandom, type Random } from '#core/base/random.ts';
import { computeMean } from '#core/base/statistics.ts';
import { compileKernels } from '#main/platform/kernels.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { createMinRow, runPeer, createSpeedupRow } from '../row.ts';

const EEG_STEPS = 128;
const EEG_SITES = 19;
const EPOCHS = 5;
const kernels = compileKernels();

type RowGenerator = (classIndex: number, random: Random) => Float32Array;

/** Overlapping classes: a fifth of the features carry signal. */
const createTableGenerator =
  (featureCount: number): RowGenerator =>
  (classIndex, random) =>
    Float32Array.from(
      { length: featureCount },
      (_, column) => random.nextNormal() + (column % 5 === 0 ? (classIndex * 6) / Math.sqrt(featureCount) : 0),
    );

/** Noise, with a rhythm in one class. */
const generateWaveform: RowGenerator = (classIndex, random) => {
  const phase = 7 * random.nextUniform();
  return Float32Array.from(
    { length: EEG_STEPS * EEG_SITES },
    (_, index) => random.nextNormal() + 0.2 * classIndex * Math.sin(Math.floor(index / EEG_SITES) + phase),
  );
};

/**
 * Stresslab and the peer fit the same `rowCount` rows, report the fastest of three runs, and are scored on `rowCount`
 * held-out rows.
 */
function compareWithPeer(
  name: string,
  classifier: StagePlan,
  rowCount: number,
  generateRow: RowGenerator,
  factor: number,
  channelCount?: number,
) {
  const random = createSeededRandom(1);
  const classes = Array.from({ length: 2 * rowCount }, () => Number(random.nextUniform() < 0.35));
  const rows = classes.map((classIndex) => generateRow(classIndex, random));
  const file = join(createTemporaryDirectory(), 'rows.bin');
  writeFileSync(file, joinRows(rows.map((row, index) => [classes[index]!, ...row])));
  const trainingClasses = classes.slice(0, rowCount);
  const training = {
    rows: rows.slice(0, rowCount),
    classes: trainingClasses,
    classCount: 2,
    groups: trainingClasses.map(String),
    width: channelCount ?? rows[0]!.length,
  };
  const attempts = [1, 2, 3].map(() => {
    const startMs = performance.now();
    const pipeline = fitPipeline({ classifier, balanced: false }, training, kernels, 1);
    return { pipeline, fitMs: performance.now() - startMs };
  });
  const score = loadPipeline(attempts[0]!.pipeline, kernels);
  const accuracy = computeMean(
    rows.slice(rowCount).map((row, index) => Number(Number(score(row) > 0) === classes[rowCount + index])),
  );
  const peer = runPeer('learn.py', getStageId(classifier), file, String(rowCount), String(EPOCHS));
  return [
    createSpeedupRow(`Fit ${name}`, Math.min(...attempts.map(({ fitMs }) => fitMs)), 'ms', peer.fitMs, factor),
    createMinRow(`Accuracy of ${name}`, 100 * accuracy, '%', 100 * peer.accuracy - 1, 100 * peer.accuracy),
  ];
}

export const measure = () => [
  ...compareWithPeer('SVM, 2,000 × 190', 'svm', 2000, createTableGenerator(190), 2),
  ...compareWithPeer('SVM, 10,000 × 30', 'svm', 10000, createTableGenerator(30), 2),
  ...compareWithPeer('random forest, 900 × 30', 'random-forest', 900, createTableGenerator(30), 2),
  ...compareWithPeer('random forest, 10,000 × 60', 'random-forest', 10000, createTableGenerator(60), 2),
  ...compareWithPeer(
    `CNN on one core, ${EPOCHS} epochs of 1,600 EEG windows`,
    { id: 'cnn', epochs: EPOCHS, augment: false },
    1600,
    generateWaveform,
    1,
    EEG_SITES,
  ),
];
