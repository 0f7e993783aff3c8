import type { CurvePoint, Evaluation, ModelReport } from '#core/training/report.ts';
import { formatPercent } from './command.ts';

const SPLIT_DESCRIPTIONS = {
  participant: 'leaving one participant out',
  groups: 'in folds of participants',
  personal: 'with personal models, split in time',
  'test-study': 'in the test study',
};

const formatMilliseconds = (value: number | undefined): string =>
  value === undefined ? '' : `${Number(value.toPrecision(2))} ms`;
const formatBalancedAccuracy = ({ balancedAccuracy, interval }: ModelReport): string =>
  `${formatPercent(balancedAccuracy)}${Number.isFinite(interval) ? ` ± ${formatPercent(interval)}` : ''}`;

function formatTable(rows: string[][]): string[] {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  return [
    '',
    ...rows.map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column]!))
        .join('  ')
        .trimEnd(),
    ),
  ];
}

function formatRankingTable(ranking: ModelReport[]): string[] {
  const hasLeaky = ranking[0]!.leaky !== undefined;
  return formatTable([
    [
      'Model',
      'Balanced',
      'Accuracy',
      'Sensitivity',
      'Specificity',
      'Train',
      'Filter',
      'Features',
      'Classify',
      ...(hasLeaky ? ['LEAKY accuracy'] : []),
    ],
    ...ranking.map((report) => [
      report.model,
      formatBalancedAccuracy(report),
      ...[report.accuracy, report.sensitivity, report.specificity].map(formatPercent),
      ...(['fit', 'filter', 'features', 'classify'] as const).map((stage) =>
        formatMilliseconds(report.timesMs?.[stage]),
      ),
      ...(report.leaky ? [formatPercent(report.leaky.accuracy)] : []),
    ]),
  ]);
}

function formatCurveTable(sizeHeading: string, points: CurvePoint[] | undefined): string[] {
  if (!points) return [];
  return formatTable([
    [sizeHeading, 'Balanced', 'Train', 'Classify'],
    ...points.map((point) => [
      String(point.size),
      formatPercent(point.balancedAccuracy),
      formatMilliseconds(point.fitMs),
      formatMilliseconds(point.classifyMs),
    ]),
  ]);
}

export function describeEvaluation(result: Evaluation): string {
  const { controls, leaky, ranking, importance, classes, unit } = result;
  return [
    `${[result.recipe, ...result.options, result.model].join(' ')}: ${result.windows} ${unit}s of ${result.participants} participants, ${SPLIT_DESCRIPTIONS[result.split]}`,
    ...(result.caution ? [`Caution: ${result.caution}`] : []),
    `Balanced accuracy ${formatBalancedAccuracy(result)}, accuracy ${formatPercent(result.accuracy)}, macro F1 ${formatPercent(result.macroF1)}`,
    `Answered ${formatPercent(result.coverage)} of ${unit}s; a withheld one counts as wrong${result.coverage < 1 ? `, and ${formatPercent(result.accuracyWhenAnswered)} of the others were right` : ''}`,
    `Always guessing the commonest class scores ${formatPercent(result.majority.balancedAccuracy)}, with accuracy ${formatPercent(result.majority.accuracy)}`,
    ...(controls ? [`Time in the recording alone scores ${formatPercent(controls.timeAlone)}`] : []),
    ...(controls?.movementAlone === undefined
      ? []
      : [`Movement alone scores ${formatPercent(controls.movementAlone)}`]),
    ...(leaky
      ? [
          `LEAKY: a shuffled split, which tests on people that it trained on, gives accuracy ${formatPercent(leaky.accuracy)}`,
        ]
      : []),
    ...(ranking
      ? formatRankingTable(ranking)
      : formatTable([
          ['True \\ said', ...classes, 'withheld'],
          ...result.confusion.map((row, classIndex) => [classes[classIndex]!, ...row.map(String)]),
        ])),
    ...(importance
      ? formatTable([
          ['Feature', 'Probability lost without it'],
          ...importance.slice(0, 10).map(({ feature, loss }) => [feature, formatPercent(loss)]),
        ])
      : []),
    ...formatCurveTable('Participants', result.learningCurve),
    ...formatCurveTable('Features', result.featureCurve),
  ].join('\n');
}
