// Writes docs/papers.md: each paper's figure beside ours on the public recordings. Run it with `npm run papers`.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { format } from 'prettier';
import type { Evaluation, ModelReport } from '#core/training/report.ts';
import { runCli } from '#test/support/cli.ts';
import { ROOT, getDataPath } from '#test/support/data.ts';
import { removeTemporaryDirectories, createTemporaryDirectory } from '#test/support/temporary-directories.ts';

const isQuick = process.argv.includes('--quick');
/** The raw windows and the CNNs take most of the time. */
const SLOW_SPLIT = isQuick ? ' --split groups --folds 3' : '';
const QUICK_NOTE =
  ' This copy was made with `npm run papers -- --quick`, which leaves out a third of the participants at a time for the raw windows and EEG.';

const INTRODUCTION = `# The papers' figures beside ours

\`npm run papers\` writes this page from the public recordings in the folder that \`STRESSLAB_DATA\` names. [Training](training.md) describes the recipes.${isQuick ? QUICK_NOTE : ''}

Figures are percentages: accuracy, or accuracy / macro F1, or for EEG accuracy / sensitivity / specificity. **Ours** leaves one participant out, fits every step inside the training fold, and counts a withheld window as wrong. Its balanced accuracy has a 95% interval over participants. **Leaky** is our accuracy on ten folds of shuffled windows, given where the paper splits that way or states no split by person. It tests on people that the model trained on, and says nothing about a new person.

A row marked "not reproduced" needs recordings that are not at hand. Its code is tested on synthetic people only, and no figure comes from those.

The data are WESAD (Schmidt et al. 2018, doi:10.1145/3242969.3242985) and EEG During Mental Arithmetic Tasks (Zyma et al. 2019, doi:10.3390/data4010014). Their phase times are model-labelled from the authors' logs.`;

const rows = [['Paper', 'Experiment', 'Published', 'Ours', 'Balanced', 'Leaky', 'Where the data differ']];
const formatPercent = (fraction: number) => (100 * fraction).toFixed(1);
const getAccuracyAndF1 = ({ accuracy, macroF1 }: ModelReport) => [accuracy, macroF1];
const getAccuracy = ({ accuracy }: ModelReport) => [accuracy];

async function importSet(name: string) {
  const study = createTemporaryDirectory();
  await runCli('import', '--study', study, '--manifest', getDataPath(`${name}/segments.csv`));
  return ['--study', study];
}

/** Best first. */
async function evaluate(data: string[], options: string): Promise<ModelReport[]> {
  console.error(options);
  const result: Evaluation = await runCli('evaluate', ...data, '--recipe', ...options.split(' '));
  return result.ranking ?? [result];
}

function createSection(paper: string, getMetrics: (report: ModelReport) => number[]) {
  const add = (experiment: string, published: string, report: ModelReport, difference: string) => {
    const { balancedAccuracy, interval, leaky, coverage, accuracyWhenAnswered, unit } = report;
    const withheld = `Answers ${formatPercent(coverage)}% of ${unit}s, ${formatPercent(accuracyWhenAnswered)}% of them rightly.`;
    rows.push([
      ...[paper, experiment, published, getMetrics(report).map(formatPercent).join(' / ')],
      ...[
        `${formatPercent(balancedAccuracy)} ± ${formatPercent(interval)}`,
        leaky ? formatPercent(leaky.accuracy) : '',
      ],
      coverage < 1 ? `${difference} ${withheld}` : difference,
    ]);
  };
  return {
    add,
    addEach: (experiment: string, published: Record<string, string>, reports: ModelReport[], difference: string) => {
      Object.entries(published).forEach(([id, figure], index) => {
        const report = reports.find(({ model }) => model === id)!;
        add(`${experiment}: ${report.name}`, figure, report, index === 0 ? difference : 'As above.');
      });
    },
    skip: (experiment: string, published: string, reason: string) =>
      rows.push([paper, experiment, published, 'not reproduced', '', '', reason]),
  };
}

const NO_CHEST = 'There are no labelled raw chest recordings.';
const CHEST_TABLE = ['--table', getDataPath('wesad/chest/features.csv')];
const OTHER_FEATURES =
  "A third party's table of 883 chest windows, with 18 ECG, EDA and breathing features in place of the paper's.";

async function addWesadBenchmarkRows(wesad: string[]) {
  const { addEach, skip } = createSection('WESAD benchmark', getAccuracyAndF1);
  const labelByClassifier = (...figures: string[]) =>
    Object.fromEntries(['tree', 'random-forest', 'adaboost', 'lda', 'knn'].map((id, index) => [id, figures[index]!]));
  const dataNote = 'The same 15 wrists. Windows advance by 30 s, not 0.25 s.';
  addEach(
    'Wrist, two classes',
    labelByClassifier('84.9 / 82.4', '88.3 / 86.1', '88.1 / 85.9', '86.5 / 83.8', '82.0 / 78.9'),
    await evaluate(wesad, 'wesad-benchmark --model all'),
    dataNote,
  );
  addEach(
    'Wrist, three classes',
    labelByClassifier('63.3 / 57.1', '76.2 / 66.3', '73.6 / 64.2', '68.9 / 58.2', '58.5 / 50.9'),
    await evaluate(wesad, 'wesad-benchmark --model all --with three-classes'),
    dataNote,
  );
  addEach(
    'Chest, two classes',
    labelByClassifier('84.2 / 81.3', '92.0 / 90.4', '89.8 / 87.1', '93.1 / 91.5', '81.1 / 77.3'),
    await evaluate(CHEST_TABLE, 'wesad-benchmark --model all'),
    OTHER_FEATURES,
  );
  skip('Chest, three classes: AdaBoost', '80.3 / 72.5', NO_CHEST);
  skip('Everything, two classes: LDA', '92.3 / 90.7', NO_CHEST);
  skip('Everything, three classes: AdaBoost', '79.6 / 68.9', NO_CHEST);
}

async function addRawWindowRows(wesad: string[]) {
  const { addEach, skip } = createSection('Raw windows', getAccuracyAndF1);
  for (const [classes, published] of [
    ['two', '92 / 88.2'],
    ['three', '70 / 60'],
  ] as const) {
    skip(`Chest and wrist, ${classes} classes: Random forest`, published, NO_CHEST);
    const reports = await evaluate(wesad, `raw-windows --with wrist,${classes}-classes${SLOW_SPLIT}`);
    addEach(
      `Wrist only, ${classes} classes`,
      { 'random-forest': '' },
      reports,
      'Six of the 14 channels: 252,000 inputs, not 588,000.',
    );
  }
}

async function addStackingRows(wesad: string[]) {
  const { addEach, skip } = createSection('Stacking', getAccuracy);
  const options = 'chest-stacking --model all --leaky';
  skip("Chest, the paper's features: Stacking", '99.7', NO_CHEST);
  addEach(
    'Chest',
    { stacking: '99.7', logistic: '97.8', lda: '95.5', qda: '97.8' },
    await evaluate(CHEST_TABLE, options),
    OTHER_FEATURES,
  );
  addEach(
    'Wrist only',
    { stacking: '' },
    await evaluate(wesad, options),
    "The WESAD benchmark's wrist features. Windows overlap by 50%, not 99.6%.",
  );
}

async function addEegRows(eegmat: string[]) {
  const { addEach, skip } = createSection('EEG', ({ accuracy, sensitivity, specificity }) => [
    accuracy,
    sensitivity,
    specificity,
  ]);
  const published = { cnn: '96 / 95 / 97', svm: '84 / 78 / 90', tree: '84 / 91 / 71', logistic: '84 / 78 / 90' };
  skip('MIST: CNN', published.cnn, 'The recordings are available only from their authors.');
  const dataNote = 'Other data: 18 people at rest and doing arithmetic.';
  addEach(
    'Asymmetry labels',
    published,
    await evaluate(
      eegmat,
      `eeg-realtime --with alpha-asymmetry --model ${Object.keys(published).join()} --leaky${SLOW_SPLIT}`,
    ),
    `${dataNote} As in the paper, the labels are a formula on the EEG itself.`,
  );
  const reports = await evaluate(eegmat, `eeg-realtime --model all${SLOW_SPLIT}`);
  const ids = [...Object.keys(published), 'cnn-svm', 'cnn-tree', 'cnn-logistic'];
  addEach(
    'Task labels',
    Object.fromEntries(ids.map((id) => [id, ''])),
    reports,
    `${dataNote} The paper has no figure for task labels.`,
  );
}

async function addLabToLifeRows(wesad: string[]) {
  const { add, skip } = createSection('Laboratory to daily life', getAccuracy);
  for (const [signals, name, published] of [
    ['hrv', 'HRV', '74.3'],
    ['eda', 'EDA', '76.2'],
    ['both', 'both', '82.9'],
  ] as const) {
    const [best] = await evaluate(wesad, `lab-to-life --with llkc,${signals} --model all --leaky`);
    const rule = signals === 'eda' ? '' : " The paper's 10% artefact limit rejects most wrist windows.";
    add(`LLKC, ${name}: best of five (${best!.name})`, published, best!, `Other data: WESAD's wrists.${rule}`);
  }
  const unpaired = 'There are no laboratory and daily recordings of the same people.';
  skip('LLSR: HRV, EDA, both', '94.4, 86.7, 92.3', "No laboratory recording has the paper's PSS-5 ratings.");
  skip('DDSR: HRV, EDA, both', '68.3, 63.6, 71.4', 'No daily recording has both high and low ratings.');
  skip('LDKC: HRV, EDA, both', '57.7, 68.0, 71.8', unpaired);
  skip('LDSR: HRV, EDA, both', '73.4, 73.0, 74.6', unpaired);
}

async function addSurveyRows(wesad: string[]) {
  const cited = {
    ...{
      tree: '88.5',
      mlp: '98.8',
      'bayesian-network': '81.3',
      'naive-bayes': '82.8',
      knn: '97.5',
      'nearest-cluster': '76.5',
    },
    ...{
      lvq: '86.8',
      som: '81.6',
      pca: 'none',
      lda: '80.2',
      logistic: '94.6',
      'zero-r': '12.5',
      'one-r': '50.4',
      genetic: 'none',
    },
    ...{
      'decision-forest': '96',
      'decision-jungle': '66',
      'random-forest': '97.9',
      'one-versus-all': '72',
      adaboost: '94.3',
    },
    ...{ hmm: '75 to 88', svm: '95.8' },
  };
  createSection('Classifier review', getAccuracy).addEach(
    'Best cited',
    cited,
    await evaluate(wesad, `classifier-survey --model ${Object.keys(cited).join()}`),
    "Each cited figure is from different data. Ours are all from WESAD's wrists, relative to each person's baseline.",
  );
}

try {
  process.env.STRESSLAB_HOME = createTemporaryDirectory();
  const wesad = await importSet('wesad');
  const eegmat = await importSet('eegmat');
  for (const addRows of [addWesadBenchmarkRows, addRawWindowRows, addStackingRows]) await addRows(wesad);
  await addEegRows(eegmat);
  for (const addRows of [addLabToLifeRows, addSurveyRows]) await addRows(wesad);
} finally {
  removeTemporaryDirectories();
}

const table = rows
  .toSpliced(
    1,
    0,
    rows[0]!.map(() => '---'),
  )
  .map((cells) => `| ${cells.join(' | ')} |`);
writeFileSync(
  join(ROOT, 'docs/papers.md'),
  await format(`${INTRODUCTION}\n\n${table.join('\n')}\n`, { parser: 'markdown' }),
);
