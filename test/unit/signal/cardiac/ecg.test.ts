import { beforeEach, test } from 'vitest';
import { EcgBeatDetector, findEcgBeats } from '#core/signal/cardiac/ecg.ts';
import { computeInterBeatIntervals, computeHrvMetrics } from '#core/signal/cardiac/hrv.ts';
import expected from '#test/fixtures/recordings.json' with { type: 'json' };
import { skipUnlessData } from '#test/support/data.ts';
import { memoize } from '#test/support/memoize.ts';
import { readChestSignal } from '#test/support/reference-recordings.ts';
import { expectClose } from '#test/support/signals.ts';

beforeEach((context) => skipUnlessData(context));

const readEcg = memoize(() => readChestSignal('ecg'));

test('R peaks in a chest ECG give the HRV of NeuroKit2 within 2 ms', () => {
  const beatsS = findEcgBeats(readEcg(), 700);
  const { meanMs, sdnnMs, rmssdMs } = computeHrvMetrics(computeInterBeatIntervals(beatsS));
  const { beats, HRV_MeanNN, HRV_SDNN, HRV_RMSSD } = expected.heart;
  expectClose([beatsS.length, meanMs, sdnnMs, rmssdMs], [beats, HRV_MeanNN, HRV_SDNN, HRV_RMSSD], 2);
});

test('R peaks are independent of chunk size, gain and polarity', () => {
  const ecg = readEcg();
  const beatsS = findEcgBeats(ecg, 700);
  const detector = new EcgBeatDetector(700);
  const streamedS = [];
  for (let start = 0; start < ecg.length; start += 37)
    streamedS.push(...detector.push(ecg.slice(start, start + 37).map((value) => -1000 * value)));
  expectClose([...streamedS, ...detector.finish()], beatsS, 1e-4);
});
