import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createCvxEda } from '#core/signal/eda/cvx-eda.ts';
import { findEcgBeats } from '#core/signal/cardiac/ecg.ts';
import { computeBandPower } from '#core/signal/dsp/fft.ts';
import {
  computeGeometricMetrics,
  computeIntervalSpectrum,
  computeInterBeatIntervals,
  computeHrvMetrics,
} from '#core/signal/cardiac/hrv.ts';
import { createPulseFinder } from '#core/signal/cardiac/ppg.ts';
import type { Role } from '#core/signal/stream.ts';
import { SyntheticParticipant } from '#core/simulation/participant.ts';
import { computeMedian } from '#core/base/statistics.ts';
import { EEG_STREAM, kernels } from '#test/support/live-estimation.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { createMaxRow, runPeer, createSpeedupRow } from '../row.ts';

function generateSignal(role: Role, rateHz: number, durationS: number) {
  const participant = new SyntheticParticipant(1, () => 0);
  participant.respondTo('preparation');
  return participant.open({ ...EEG_STREAM, rateHz, channels: [{ label: role, unit: '', role }] })(rateHz * durationS);
}

function measureMedianMs(work: () => unknown) {
  return computeMedian(
    Array.from({ length: 300 }, () => {
      const startMs = performance.now();
      work();
      return performance.now() - startMs;
    }),
  );
}

function describeBeats(beatsS: number[]) {
  const intervals = computeInterBeatIntervals(beatsS);
  const spectrum = computeIntervalSpectrum(intervals);
  return {
    ...computeHrvMetrics(intervals),
    ...computeGeometricMetrics(intervals),
    low: computeBandPower(spectrum, 0.04, 0.15),
    high: computeBandPower(spectrum, 0.15, 0.4),
  };
}

/** Both sides get the same samples, and their results are compared as well as their times. */
export function measure() {
  const ecg = generateSignal('ecg', 700, 60);
  const pulse = generateSignal('ppg', 64, 60);
  const eda = generateSignal('eda', 4, 120);
  const file = join(createTemporaryDirectory(), 'signals.json');
  writeFileSync(file, JSON.stringify([[...ecg], [...pulse], [...eda]]));
  const peer = runPeer('body.py', file);
  const findPulseBeats = createPulseFinder(kernels, 64, pulse.length);
  const analyseEcg = () => describeBeats(findEcgBeats(ecg, 700));
  const cvxEda = createCvxEda(kernels, eda.length, 4);
  const phasicErrors = cvxEda(eda).phasic.map((value, index) => Math.abs(value - peer.phasic[index]));
  return [
    createSpeedupRow('Body: 60 s of ECG at 700 Hz to beats and HRV', measureMedianMs(analyseEcg), 'ms', peer.ecgMs, 10),
    createSpeedupRow(
      'Body: 60 s of pulse at 64 Hz to beats and HRV',
      measureMedianMs(() => describeBeats(findPulseBeats(pulse))),
      'ms',
      peer.pulseMs,
      10,
    ),
    createSpeedupRow(
      'Body: cvxEDA on 120 s',
      measureMedianMs(() => cvxEda(eda)),
      'ms',
      peer.edaMs,
      10,
    ),
    createMaxRow(
      "Body: mean beat interval's difference from NeuroKit2's",
      Math.abs(analyseEcg().meanMs - peer.intervalMs),
      'ms',
      2,
    ),
    createMaxRow("Body: phasic EDA's largest difference from NeuroKit2's", Math.max(...phasicErrors), 'µS', 0.005),
  ];
}
