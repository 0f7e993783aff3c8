// The chest features of "Efficient Feature-Selection-Based Stacking Model for Stress Detection" (2023).
import { computeBandPower } from '#core/signal/dsp/fft.ts';
import { computeIntervalSpectrum, computeHrvMetrics } from '#core/signal/cardiac/hrv.ts';
import { EDA_RATE_HZ, findScrs } from '#core/signal/eda/artefacts.ts';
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

const LEVEL = ['mean', 'sd', 'range', 'slope_per_s'] as const;
const MOTION = ['absolute_max', 'mean', 'sd', 'absolute_integral'] as const;
const RATE = ['mean', 'sd', 'min', 'max'] as const;

const skin: FeatureGroup = {
  names: prefixNames('chest_eda', [...LEVEL, 'tonic_mean', 'tonic_sd', 'phasic_mean', 'phasic_sd', 'response_count']),
  durationS: LONG_WINDOW_S,
  requirements: [{ roles: ['eda'], site: 'chest' }],
  create(_, module) {
    const splitSkin = createEdaDecomposer(module, LONG_WINDOW_S);
    return (window) => {
      const { eda, tonic, phasic } = splitSkin(window);
      const levels = [tonic, phasic].flatMap((component) => summarise(component, ['mean', 'sd']));
      return [...summarise(eda, LEVEL, EDA_RATE_HZ), ...levels, findScrs(phasic).length];
    };
  },
};

const acceleration: FeatureGroup = {
  names: AXES.flatMap((axis) => prefixNames(`chest_acc_${axis}`, MOTION)),
  durationS: SHORT_WINDOW_S,
  requirements: [{ roles: ['acceleration'], site: 'chest' }],
  create:
    ([buffer]) =>
    (window) =>
      splitAxes(buffer, window).flatMap((axis) => summarise(axis, MOTION, buffer.rateHz)),
};

const HEART_NAMES = [
  ...prefixNames('rate', RATE),
  'nn50',
  'rmssd_ms',
  'interval_mean_ms',
  'sdnn_ms',
  'lf_ms2',
  'hf_ms2',
];

/** The paper does not fully specify its frequency bands, so the standard LF and HF bands are used. */
const heart = createBeatGroup(
  prefixNames('chest_ecg', HEART_NAMES),
  { roles: ['ecg'], site: 'chest' },
  (intervals, ratesBpm) => {
    const { nn50, rmssdMs, meanMs, sdnnMs } = computeHrvMetrics(intervals);
    const spectrum = computeIntervalSpectrum(intervals);
    const powers = [computeBandPower(spectrum, 0.04, 0.15).power, computeBandPower(spectrum, 0.15, 0.4).power];
    return [...summarise(ratesBpm, RATE), nn50, rmssdMs, meanMs, sdnnMs, ...powers];
  },
);

const breathing: FeatureGroup = {
  names: prefixNames('chest_resp', [...BREATH_TIMING_NAMES, 'depth_mean', 'depth_sd', 'volume']),
  durationS: LONG_WINDOW_S,
  requirements: [{ roles: ['respiration'], site: 'chest' }],
  create(_, module) {
    const findBreaths = createBreathFinder(module);
    return (window) => {
      const breaths = findBreaths(window);
      const volume = summarise(breaths.wave, ['absolute_integral'], breaths.rateHz);
      return [...computeBreathTiming(breaths), ...summarise(breaths.depths, ['mean', 'sd']), ...volume];
    };
  },
};

export const stackingChest = createTabularFeatureSet(createPaperSettings('stacking-chest'), [
  createSummaryGroup('chest_temp', { roles: ['temperature'], site: 'chest' }, LONG_WINDOW_S, LEVEL),
  createSummaryGroup('chest_emg', { roles: ['emg'], site: 'chest' }, SHORT_WINDOW_S, LEVEL),
  skin,
  acceleration,
  heart,
  breathing,
]);
