import { createSeededRandom } from '#core/base/random.ts';
import { SampleTimer, type SampleTimerOptions } from '#core/codecs/sample-timer.ts';

export interface LinkOptions {
  durationS?: number;
  burstS?: number;
  /** Maximum of the uniform random delay of each burst. Bursts stay in order. */
  jitterS?: number;
  jitterStartS?: number;
  driftPpm?: number;
  maxReadLength?: number;
  loss?: { startS: number; sampleCount: number };
  seed?: number;
}

/** Feeds a `SampleTimer` through a simulated wireless link on a virtual clock, and returns its gaps and latency. */
export function simulateLink(counting: SampleTimerOptions, options: LinkOptions = {}) {
  const { durationS = 600, burstS = 0.03, jitterS = 0.1, jitterStartS = 0, driftPpm = 0, seed = 1 } = options;
  const { loss = { startS: 0, sampleCount: 0 }, maxReadLength = Infinity } = options;
  const { rateHz, counterRange } = counting;
  const random = createSeededRandom(seed);
  const timer = new SampleTimer(counting, () => undefined);
  const gaps: { startS: number; sampleCount: number }[] = [];
  const firstLostIndex = Math.round(loss.startS * rateHz);
  let sampleIndex = 0;
  let arrivalS = 0;
  let previousTimeS = NaN;
  let pendingCount = 0;
  let maxHoldS = 0;

  function sendRead(indexes: number[]) {
    const readArrivalS = arrivalS;
    pendingCount += indexes.length;
    const counters = counterRange === 1 ? indexes.length : indexes.map((index) => index % counterRange);
    timer.push(counters, arrivalS, (timesS) => {
      pendingCount -= timesS.length;
      maxHoldS = Math.max(maxHoldS, arrivalS - readArrivalS);
      timesS.forEach((timeS, offset) => {
        const sampleCount = Math.round((timeS - previousTimeS) * rateHz) - 1;
        if (sampleCount) gaps.push({ startS: indexes[offset]! / rateHz, sampleCount });
        previousTimeS = timeS;
      });
    });
  }

  for (let burstIndex = 1; burstIndex * burstS <= durationS; burstIndex++) {
    const sendTimeS = burstIndex * burstS;
    const indexes: number[] = [];
    for (; sampleIndex < Math.round(sendTimeS * rateHz); sampleIndex++)
      if (sampleIndex < firstLostIndex || sampleIndex >= firstLostIndex + loss.sampleCount) indexes.push(sampleIndex);
    const delayS = random.nextUniform() * (sendTimeS < jitterStartS ? 0.002 : jitterS);
    arrivalS = Math.max(arrivalS, sendTimeS * (1 + driftPpm / 1e6) + delayS);
    while (indexes.length > 0) sendRead(indexes.splice(0, maxReadLength));
  }
  timer.flush();
  return { gaps, maxHoldS, undeliveredCount: pendingCount };
}
