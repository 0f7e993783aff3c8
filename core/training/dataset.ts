import { computeAlphaAsymmetry, eegSpectra } from '#core/features/eeg/spectra.ts';
import { isUnavailable, type FeatureSet, type Sensor } from '#core/features/feature-set.ts';
import type { Playback } from '#core/features/offline.ts';
import { FEATURE_SETS } from '#core/features/registry.ts';
import type { KernelModule } from '#core/base/kernels.ts';
import { findById } from '#core/base/errors.ts';
import { isCondition, type Label, type Span } from '#core/protocol/labels.ts';
import type { Stream } from '#core/signal/stream.ts';
import { computeColumnMeans, computeSum } from '#core/base/statistics.ts';
import { matchColumns } from '#core/ml/columns.ts';
import { extractExamples, type Example, type RowCache } from './examples.ts';
import { RAW_SETS, RAW_STEP_S, RAW_WINDOW_S, findRawChannels, extractRawExamples, type RawSet } from './raw-windows.ts';
import type { DatasetConfig } from './recipes.ts';
import { pickColumns } from '#core/ml/transformers/selection.ts';

/** Spans with these labels are excluded from self-report labelling. */
const EXCLUDED_LABELS: readonly Label[] = ['excluded', 'artefact', 'paused', 'abandoned'];

export interface Ratings {
  /** Self-report spans, labelled `stress` for a high rating and `rest` for a low one. */
  reports: readonly Span[];
  /** Intervals marked as artefact in review, inside or outside a phase. */
  artefacts: readonly Pick<Span, 'startS' | 'endS'>[];
}

export interface TrainingVisit {
  participant: string;
  /** The participant's visit number. */
  number: number;
  playback: Playback;
  getRatings(): Ratings;
  /** Whether the visit belongs to the test study, which is never used for training. */
  isHeldOut: boolean;
}

export interface TrainingSample extends Example {
  classIndex: number;
  /** Unique to the person's visit. */
  visit: string;
  setting: 'lab' | 'daily';
  isHeldOut: boolean;
}

/** Milliseconds for each window. */
export interface FeatureTimes {
  filter: number;
  features: number;
}

/** Samples are in time order within each visit. */
export interface Dataset {
  samples: TrainingSample[];
  classNames: string[];
  /** Absent for a waveform. */
  names?: readonly string[];
  /** Indices of the selected columns of the feature set; undefined if all are kept. */
  columns?: number[];
  /** Channel count of a waveform. */
  width?: number;
  /** NaN for a feature table, which has no timestamps. */
  stepS: number;
  /** Minimum distance between window ends that leaves a gap of one window length between their input signals. */
  separationS: number;
  timesMs?: FeatureTimes;
  /** Sensors of the training study's visits. */
  sensors?: Sensor[];
}

/** One visit's serialisable part of a dataset. */
export interface DatasetPart {
  samples: TrainingSample[];
  sensors: readonly Sensor[];
  /** Total time for all `windowsRead` windows. */
  spentMs: FeatureTimes;
  windowsRead: number;
}

/** Computed rows of one feature set for one visit, shared by all configurations that use the set. */
interface FeatureCache extends Pick<DatasetPart, 'sensors' | 'spentMs'> {
  rows: RowCache;
}

export function getFeatureSource({ featureSet, stepS }: DatasetConfig): FeatureSet | RawSet {
  const source = findById([...FEATURE_SETS, ...RAW_SETS], featureSet, 'feature set');
  return 'needs' in source ? source : { ...source, stepS: stepS ?? source.stepS };
}

export function hasSignals(config: DatasetConfig, streams: readonly Stream[], module: KernelModule): boolean {
  const source = getFeatureSource(config);
  return 'needs' in source
    ? findRawChannels(source, streams).length > 0
    : !isUnavailable(source.createPreprocessor(streams, module));
}

/** A visit with self-reports and no condition phase is classified as daily life. */
function getVisitSetting(visit: TrainingVisit): TrainingSample['setting'] {
  const hasPhases = visit.playback.spans.some(({ label }) => isCondition(label) && label !== 'other');
  return !hasPhases && visit.getRatings().reports.length > 0 ? 'daily' : 'lab';
}

export const matchesSetting = (setting: TrainingSample['setting'], requested: DatasetConfig['trainOn']): boolean =>
  ['any', setting].includes(requested);

export const getSpanKey = ({ visit, endS, intoSpanS }: TrainingSample): string =>
  `${visit} ${(endS - intoSpanS).toFixed(3)}`;

/**
 * Returns the calibration part of the baseline, then the self-report spans, each clipped to start after the previous
 * span.
 */
function getRatedSpans(playback: Playback, { reports }: Ratings, calibrationS: number): Span[] {
  const baseline = calibrationS > 0 ? playback.spans.find(({ label }) => label === 'baseline') : undefined;
  const spans = baseline ? [{ ...baseline, endS: Math.min(baseline.endS, baseline.startS + calibrationS) }] : [];
  for (const report of reports) {
    const startS = Math.max(report.startS, spans.at(-1)?.endS ?? -Infinity);
    if (startS < report.endS) spans.push({ ...report, startS });
  }
  return spans;
}

/** Wraps `set` to record its sensors and its processing time in `cache`. */
function instrumentFeatureSet(set: FeatureSet, cache: FeatureCache): FeatureSet {
  const measure =
    <Arguments extends unknown[], Result>(stage: keyof FeatureTimes, work: (...args: Arguments) => Result) =>
    (...args: Arguments): Result => {
      const startMs = performance.now();
      const result = work(...args);
      cache.spentMs[stage] += performance.now() - startMs;
      return result;
    };
  return {
    ...set,
    createExtractor(preprocessor, module) {
      cache.sensors = preprocessor.sensors;
      preprocessor.push = measure('filter', preprocessor.push.bind(preprocessor));
      return measure('features', set.createExtractor(preprocessor, module));
    },
  };
}

/** Stress is where frontal alpha asymmetry, ln α(F4) − ln α(F3), lies below the person's baseline. */
function labelByAsymmetry(
  examples: Example[],
  visit: TrainingVisit,
  labels: readonly Label[],
  module: KernelModule,
): Example[] {
  const spectralExamples = extractExamples(eegSpectra, visit.participant, visit.playback, module, { labels });
  const rowsByEndS = new Map(spectralExamples.map(({ endS, row }) => [endS, row]));
  return examples.flatMap((example) => {
    const row = rowsByEndS.get(example.endS);
    return row ? [{ ...example, label: computeAlphaAsymmetry(row) < 0 ? 'stress' : 'rest' }] : [];
  });
}

function extractSamples(
  config: DatasetConfig,
  visit: TrainingVisit,
  cache: FeatureCache,
  module: KernelModule,
): TrainingSample[] {
  const { participant, isHeldOut } = visit;
  const setting = getVisitSetting(visit);
  if (!matchesSetting(setting, config.trainOn) && !matchesSetting(setting, config.testOn)) return [];
  const source = getFeatureSource(config);
  const ratings = setting === 'daily' || config.labels === 'self-report' ? visit.getRatings() : undefined;
  const classes: Label[][] = Object.values(config.classes);
  const labels: Label[] = ratings ? ['rest', 'stress'] : classes.flat();
  const { calibrated } = config;
  const [calibrationS, windowS] = 'needs' in source ? [0, RAW_WINDOW_S] : [source.calibrationS, source.windowS];
  const spans = ratings ? getRatedSpans(visit.playback, ratings, calibrated ? calibrationS : 0) : visit.playback.spans;
  const playback = { ...visit.playback, spans };
  let examples =
    'needs' in source
      ? extractRawExamples(
          source,
          participant,
          playback,
          spans.filter(({ label }) => labels.includes(label)),
        )
      : extractExamples(instrumentFeatureSet(source, cache), participant, playback, module, {
          labels,
          calibrated,
          rows: cache.rows,
        });
  if (ratings) {
    const excludedSpans = [
      ...ratings.artefacts,
      ...visit.playback.spans.filter(({ label }) => EXCLUDED_LABELS.includes(label)),
    ];
    examples = examples.filter(
      ({ endS }) => !excludedSpans.some((span) => span.startS < endS && span.endS > endS - windowS),
    );
  } else if (config.labels === 'alpha-asymmetry') examples = labelByAsymmetry(examples, visit, labels, module);
  const name = `${participant} ${visit.number}${isHeldOut ? ' held out' : ''}`;
  return examples.map((example) => {
    const found = classes.findIndex((members) => members.includes(example.label));
    const classIndex = Math.max(0, found);
    return { ...example, classIndex, isStress: classIndex === classes.length - 1, visit: name, setting, isHeldOut };
  });
}

function averageSpans(samples: readonly TrainingSample[]): TrainingSample[] {
  return [...Map.groupBy(samples, getSpanKey).values()].map((spanSamples) => {
    const rows = spanSamples.flatMap(({ row }) => (row ? [row] : []));
    return { ...spanSamples.at(-1)!, row: rows.length > 0 ? computeColumnMeans(rows) : undefined };
  });
}

/** Returns a key made of the configuration fields that determine the dataset. */
export function getDatasetKey(config: DatasetConfig): string {
  const { featureSet, features, stepS, calibrated, classes, labels, trainOn, testOn, averageSpans: averages } = config;
  return JSON.stringify([featureSet, features, stepS, calibrated, classes, labels, trainOn, testOn, averages]);
}

function getSelectedColumns(config: DatasetConfig): number[] | undefined {
  const source = getFeatureSource(config);
  const names = ('needs' in source ? undefined : source.names) ?? [];
  return matchColumns(names, config.features, config.featureSet);
}

/** Returns the visit's dataset part for each of `configs`. Windows that they have in common are computed once. */
export function readVisit(
  configs: readonly DatasetConfig[],
  visit: TrainingVisit,
  module: KernelModule,
): DatasetPart[] {
  const caches = new Map<string, FeatureCache>();
  return configs.map((config) => {
    const cache = caches.get(config.featureSet) ?? {
      rows: new Map(),
      sensors: [],
      spentMs: { filter: 0, features: 0 },
    };
    caches.set(config.featureSet, cache);
    const columns = getSelectedColumns(config);
    let samples = extractSamples(config, visit, cache, module);
    if (config.averageSpans) samples = averageSpans(samples);
    if (columns) {
      const pick = pickColumns(columns);
      samples = samples.map((sample) => ({ ...sample, row: sample.row && pick(sample.row) }));
    }
    return { samples, sensors: cache.sensors, spentMs: { ...cache.spentMs }, windowsRead: cache.rows.size };
  });
}

export function joinParts(config: DatasetConfig, parts: readonly DatasetPart[]): Dataset {
  const source = getFeatureSource(config);
  const common = { samples: parts.flatMap(({ samples }) => samples), classNames: Object.keys(config.classes) };
  if ('needs' in source) return { ...common, stepS: RAW_STEP_S, separationS: 2 * RAW_WINDOW_S };
  const columns = getSelectedColumns(config);
  const computeMeanMs = (stage: keyof FeatureTimes): number =>
    computeSum(parts.map(({ spentMs }) => spentMs[stage])) / computeSum(parts.map(({ windowsRead }) => windowsRead));
  return {
    ...common,
    columns,
    names: columns?.map((column) => source.names![column]!) ?? source.names,
    width: source.names ? undefined : source.width,
    stepS: config.averageSpans || config.testOn !== 'lab' ? NaN : source.stepS,
    separationS: source.contextS + source.windowS,
    timesMs: { filter: computeMeanMs('filter'), features: computeMeanMs('features') },
    sensors: parts.flatMap(({ samples, sensors }) =>
      samples.some(({ row, isHeldOut }) => row && !isHeldOut) ? sensors : [],
    ),
  };
}
