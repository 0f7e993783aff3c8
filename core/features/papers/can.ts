// The two-minute features of Can et al. (2020).
import { computeBandPower } from '#core/signal/dsp/fft.ts';
import {
  computeHeartRateBpm,
  computeGeometricMetrics,
  computeIntervalSpectrum,
  computeInterBeatIntervals,
  interpolateLengthsS,
  computeHrvMetrics,
} from '#core/signal/cardiac/hrv.ts';
import { fillFromNearest } from '#core/signal/dsp/outliers.ts';
import { downsampleByMean } from '#core/signal/dsp/resample.ts';
import { SIGNAL_TYPES } from '#core/signal/signal-types.ts';
import { KLECKNER_LIMITS, EDA_RATE_HZ, findScrs, findEdaArtefacts } from '#core/signal/eda/artefacts.ts';
import { computeQuantile, computeSum } from '#core/base/statistics.ts';
import {
  createBeatFinder,
  prefixNames,
  createTabularFeatureSet,
  type FeatureGroup,
} from '#core/features/peripheral/feature-group.ts';
import { createPaperSettings, createEdaDecomposer, summarise } from './measures.ts';

const WINDOW_S = 120;
/** The paper's limit, which is stricter than `BEAT_LIMITS`. */
const MAX_REJECTED_FRACTION = 0.1;
const STRONG_RESPONSE_MICROSIEMENS = 1;

const heart: FeatureGroup = {
  names: prefixNames('hrv', [
    ...['interval_mean_ms', 'sdnn_ms', 'rmssd_ms', 'pnn50', 'triangular_index', 'tinn_ms', 'sdsd_ms'],
    ...['vlf_ms2', 'lf_ms2', 'hf_ms2', 'lf_hf', 'lf_peak_hz', 'hf_peak_hz'],
  ]),
  durationS: WINDOW_S,
  requirements: [{ roles: ['ecg', 'ppg'] }],
  create([buffer], module) {
    const findBeats = createBeatFinder(buffer, WINDOW_S, module);
    return (window) => {
      const intervals = computeInterBeatIntervals(findBeats(window));
      if (intervals.rejectedShare > MAX_REJECTED_FRACTION || Number.isNaN(computeHeartRateBpm(intervals))) {
        return { withheld: 'Over 10% of the beat intervals are artefacts.' };
      }
      const repaired = {
        ...intervals,
        lengthsS: [...interpolateLengthsS(intervals, intervals.endsS)],
        isValid: intervals.isValid.map(() => true),
      };
      const { meanMs, sdnnMs, rmssdMs, pnn50, sdsdMs } = computeHrvMetrics(repaired);
      const { triangularIndex, tinnMs } = computeGeometricMetrics(repaired);
      const spectrum = computeIntervalSpectrum(intervals);
      const low = computeBandPower(spectrum, 0.04, 0.15);
      const high = computeBandPower(spectrum, 0.15, 0.4);
      return [
        ...[meanMs, sdnnMs, rmssdMs, pnn50, triangularIndex, tinnMs, sdsdMs],
        ...[
          computeBandPower(spectrum, 0, 0.04).power,
          low.power,
          high.power,
          low.power / high.power,
          low.peakHz,
          high.peakHz,
        ],
      ];
    };
  },
};

/** Uses Kleckner's rules, because Taylor's artefact classifier cannot be reproduced without its training data. */
const skin: FeatureGroup = {
  names: prefixNames('eda', ['mean', 'sd', 'peak_count', 'strong_peak_count', 'p20', 'p80', 'quartile_deviation']),
  durationS: WINDOW_S,
  requirements: [
    { roles: ['eda'], site: 'wrist' },
    { roles: ['temperature'], site: 'wrist' },
    { roles: ['acceleration'], site: 'wrist' },
  ],
  create(buffers, module) {
    const splitSkin = createEdaDecomposer(module, WINDOW_S);
    return (eda, temperature, acceleration) => {
      const sampleCount = WINDOW_S * EDA_RATE_HZ;
      const microsiemens = downsampleByMean(eda, sampleCount);
      const celsius = downsampleByMean(temperature, sampleCount);
      const movementG = downsampleByMean(buffers[2]!.computeMagnitudes(acceleration), sampleCount);
      // A wrist is often below Kleckner's limit of 30 °C.
      const isArtefact = findEdaArtefacts(
        { microsiemens, celsius, movementG },
        { ...KLECKNER_LIMITS, celsius: SIGNAL_TYPES.temperature.plausibleRange },
      );
      if (computeSum(isArtefact) > sampleCount / 2)
        return { withheld: 'Over half of the skin conductance is artefact.' };
      const { tonic, phasic } = splitSkin(fillFromNearest(microsiemens, isArtefact));
      const responses = findScrs(phasic);
      return [
        ...summarise(tonic, ['mean', 'sd']),
        responses.length,
        responses.filter(({ rise }) => rise > STRONG_RESPONSE_MICROSIEMENS).length,
        computeQuantile(tonic, 0.2),
        computeQuantile(tonic, 0.8),
        (computeQuantile(tonic, 0.75) - computeQuantile(tonic, 0.25)) / 2,
      ];
    };
  },
};

export const CAN_SETS = [
  createTabularFeatureSet(createPaperSettings('can', WINDOW_S, WINDOW_S), [heart, skin]),
  createTabularFeatureSet({ ...createPaperSettings('can-hrv', WINDOW_S, WINDOW_S), isExported: true }, [heart]),
  createTabularFeatureSet(createPaperSettings('can-eda', WINDOW_S, WINDOW_S), [skin]),
];
