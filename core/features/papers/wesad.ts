// The features of Schmidt et al. (2018). A column is named by its site and its signal, as in `chest_eda_mean`.
import { designButterworth, createZeroPhaseFilter } from '#core/signal/dsp/filters.ts';
import { computeBandPower, computePeriodogram } from '#core/signal/dsp/fft.ts';
import { computeGeometricMetrics, computeIntervalSpectrum, computeHrvMetrics } from '#core/signal/cardiac/hrv.ts';
import { EDA_RATE_HZ, findScrs } from '#core/signal/eda/artefacts.ts';
import { findSwings } from '#core/signal/eda/peaks.ts';
import {
  computeMean,
  computeQuantile,
  computeSlopePerSample,
  computeStandardDeviation,
  computeSum,
} from '#core/base/statistics.ts';
import { prefixNames, createTabularFeatureSet, type FeatureGroup } from '#core/features/peripheral/feature-group.ts';
import {
  AXES,
  BREATH_TIMING_NAMES,
  LONG_WINDOW_S,
  SHORT_WINDOW_S,
  splitAxes,
  createBeatGroup,
  computeBreathTiming,
  createBreathFinder,
  createPaperSettings,
  createEdaDecomposer,
  summarise,
  createSummaryGroup,
} from './measures.ts';

type Site = 'wrist' | 'chest';
const LEVEL = ['mean', 'sd', 'min', 'max', 'range', 'slope_per_s'] as const;
const MOTION = ['mean', 'sd', 'absolute_integral'] as const;
const HEART_BANDS = { ulf: [0.01, 0.04], lf: [0.04, 0.15], hf: [0.15, 0.4], uhf: [0.4, 1] } as const;
const EMG_BANDS_HZ = [0, 50, 100, 150, 200, 250, 300];

const createAccelerationGroup = (site: Site): FeatureGroup => ({
  names: prefixNames(`${site}_acc`, [
    ...AXES.flatMap((axis) => prefixNames(axis, MOTION)),
    ...AXES.slice(0, 3).map((axis) => `${axis}_peak_hz`),
  ]),
  durationS: SHORT_WINDOW_S,
  requirements: [{ roles: ['acceleration'], site }],
  create:
    ([buffer]) =>
    (window) => {
      const axes = splitAxes(buffer, window);
      return [
        ...axes.flatMap((axis) => summarise(axis, MOTION, buffer.rateHz)),
        ...axes
          .slice(0, 3)
          .map((axis) => computeBandPower(computePeriodogram(axis, buffer.rateHz), 0, Infinity).peakHz),
      ];
    },
});

const HEART_NAMES = [
  ...['rate_mean_bpm', 'rate_sd_bpm', 'interval_mean_ms', 'sdnn_ms', 'rmssd_ms', 'nn50', 'pnn50', 'tinn_ms'],
  ...Object.keys(HEART_BANDS).flatMap((name) => [`${name}_ms2`, `${name}_share`]),
  ...['power_ms2', 'lf_hf', 'lf_normalised', 'hf_normalised'],
];

const createHeartGroup = (site: Site, signal: string, role: 'ecg' | 'ppg'): FeatureGroup =>
  createBeatGroup(prefixNames(`${site}_${signal}`, HEART_NAMES), { roles: [role], site }, (intervals, ratesBpm) => {
    const { meanMs, sdnnMs, rmssdMs, nn50, pnn50 } = computeHrvMetrics(intervals);
    const spectrum = computeIntervalSpectrum(intervals);
    const powers = Object.values(HEART_BANDS).map(([lowHz, highHz]) => computeBandPower(spectrum, lowHz, highHz).power);
    const low = powers[1]!;
    const high = powers[2]!;
    const totalPower = computeSum(powers);
    return [
      ...[computeMean(ratesBpm), computeStandardDeviation(ratesBpm), meanMs, sdnnMs, rmssdMs, nn50, pnn50],
      computeGeometricMetrics(intervals).tinnMs,
      ...powers.flatMap((power) => [power, power / totalPower]),
      ...[totalPower, low / high, low / (low + high), high / (low + high)],
    ];
  });

const createEdaGroup = (site: Site): FeatureGroup => ({
  names: prefixNames(`${site}_eda`, [
    ...LEVEL,
    ...['tonic_mean', 'tonic_sd', 'phasic_mean', 'phasic_sd', 'tonic_time_correlation'],
    ...['response_count', 'response_sum', 'response_duration_s', 'response_area'],
  ]),
  durationS: LONG_WINDOW_S,
  requirements: [{ roles: ['eda'], site }],
  create(_, module) {
    const splitSkin = createEdaDecomposer(module, LONG_WINDOW_S);
    return (window) => {
      const { eda, tonic, phasic } = splitSkin(window);
      const responses = findScrs(phasic);
      const risesS = responses.map(({ trough, peak }) => (peak - trough) / EDA_RATE_HZ);
      const timeSd = Math.sqrt((tonic.length ** 2 - 1) / 12);
      return [
        ...summarise(eda, LEVEL, EDA_RATE_HZ),
        ...[tonic, phasic].flatMap((component) => summarise(component, ['mean', 'sd'])),
        (computeSlopePerSample(tonic) * timeSd) / computeStandardDeviation(tonic),
        responses.length,
        computeSum(responses.map(({ rise }) => rise)),
        computeSum(risesS),
        computeSum(responses.map(({ rise }, index) => (rise * risesS[index]!) / 2)),
      ];
    };
  },
});

const createTemperatureGroup = (site: Site): FeatureGroup =>
  createSummaryGroup(`${site}_temp`, { roles: ['temperature'], site }, LONG_WINDOW_S, LEVEL);

const EMG_SUMMARIES = ['mean', 'sd', 'range', 'absolute_integral'] as const;

const emgSpectrumGroup: FeatureGroup = {
  names: prefixNames('chest_emg', [
    ...EMG_SUMMARIES,
    ...['p10', 'median', 'p90', 'mean_hz', 'median_hz', 'peak_hz'],
    ...EMG_BANDS_HZ.map((lowHz) => `power_from_${lowHz}_hz`),
  ]),
  durationS: SHORT_WINDOW_S,
  requirements: [{ roles: ['emg'], site: 'chest' }],
  create([{ rateHz }], module) {
    const removeDrift = createZeroPhaseFilter(
      module,
      designButterworth('high', 2, 1, rateHz),
      Math.round(SHORT_WINDOW_S * rateHz),
    );
    return (window) => {
      const emg = removeDrift(window);
      const spectrum = computePeriodogram(emg, rateHz);
      const { power, peakHz } = computeBandPower(spectrum, 0, Infinity);
      let cumulativePower = 0;
      const medianBin = spectrum.powers.findIndex((binPower) => {
        cumulativePower += binPower;
        return cumulativePower >= power / 2;
      });
      return [
        ...summarise(emg, EMG_SUMMARIES, rateHz),
        ...[0.1, 0.5, 0.9].map((fraction) => computeQuantile(emg, fraction)),
        (spectrum.binHz * computeSum(spectrum.powers.map((binPower, bin) => binPower * bin))) / power,
        spectrum.binHz * medianBin,
        peakHz,
        ...EMG_BANDS_HZ.map((lowHz) => computeBandPower(spectrum, lowHz, lowHz + 50).power),
      ];
    };
  },
};

/** The paper does not define a peak. This uses a rise of at least four standard deviations. */
const emgPeakGroup: FeatureGroup = {
  names: prefixNames('chest_emg_peak', ['count', 'mean', 'sd', 'sum', 'normalised_sum']),
  durationS: LONG_WINDOW_S,
  requirements: [{ roles: ['emg'], site: 'chest' }],
  create([{ rateHz }], module) {
    const lowPass = createZeroPhaseFilter(
      module,
      designButterworth('low', 4, 50, rateHz),
      Math.round(LONG_WINDOW_S * rateHz),
    );
    return (window) => {
      const emg = lowPass(window);
      const centre = computeMean(emg);
      const sd = computeStandardDeviation(emg);
      const heights = findSwings(emg, 4 * sd).map(({ peak }) => emg[peak]! - centre);
      return [
        heights.length,
        computeMean(heights),
        computeStandardDeviation(heights),
        computeSum(heights),
        computeSum(heights) / sd,
      ];
    };
  },
};

const breathing: FeatureGroup = {
  names: prefixNames('chest_resp', [...BREATH_TIMING_NAMES, 'range', 'inspired_volume', 'duration_s']),
  durationS: LONG_WINDOW_S,
  requirements: [{ roles: ['respiration'], site: 'chest' }],
  create(_, module) {
    const findBreaths = createBreathFinder(module);
    return (window) => {
      const breaths = findBreaths(window);
      const { wave, depths, inhalesS, exhalesS } = breaths;
      return [
        ...computeBreathTiming(breaths),
        ...summarise(wave, ['range']),
        computeSum(depths),
        computeSum(inhalesS) + computeSum(exhalesS),
      ];
    };
  },
};

const WRIST_BODY = [createHeartGroup('wrist', 'bvp', 'ppg'), createEdaGroup('wrist'), createTemperatureGroup('wrist')];
const CHEST_BODY = [
  createHeartGroup('chest', 'ecg', 'ecg'),
  createEdaGroup('chest'),
  createTemperatureGroup('chest'),
  emgSpectrumGroup,
  emgPeakGroup,
  breathing,
];
const WRIST = [createAccelerationGroup('wrist'), ...WRIST_BODY];
const CHEST = [createAccelerationGroup('chest'), ...CHEST_BODY];

export const WESAD_SETS = [
  createTabularFeatureSet(createPaperSettings('wesad-wrist'), WRIST),
  createTabularFeatureSet({ ...createPaperSettings('wesad-chest'), isExported: true }, CHEST),
  createTabularFeatureSet(createPaperSettings('wesad-all'), [...WRIST, ...CHEST]),
];
