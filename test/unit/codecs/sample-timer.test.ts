import { describe, expect, test } from 'vitest';
import { CorruptStreamError } from '#core/codecs/framing.ts';
import { SampleTimer } from '#core/codecs/sample-timer.ts';
import { simulateLink } from '#test/support/jittery-link.ts';

const BITALINO = { rateHz: 1000, counterRange: 16 };
const SEEDS = [1, 2, 3];

describe('transmission delay creates no gap', () => {
  test.for([
    ['30 ms bursts with 100 ms of jitter', {}],
    ['a clock that is 100 ppm slow', { driftPpm: 100 }],
    ['a clock that is 100 ppm fast', { driftPpm: -100 }],
    ['jitter that starts on a steady link', { jitterStartS: 100 }],
    ['10 ms bursts', { burstS: 0.01 }],
    ['bursts split into short reads', { maxReadLength: 8 }],
  ] as const)('on a BITalino in ten minutes of %s', ([, options]) => {
    expect(simulateLink(BITALINO, options)).toMatchObject({ gaps: [], undeliveredCount: 0 });
  });

  test.for([
    ['a BITalino at 100 Hz', { rateHz: 100, counterRange: 16 }, { jitterS: 0.3 }],
    ['a Cyton', { rateHz: 250, counterRange: 256 }, { burstS: 0.5, jitterS: 1 }],
    ['EGI format 1 or ActiView', { rateHz: 500, counterRange: 1, minUncountedLossS: 0.25 }, { jitterS: 0.5 }],
    ['an LSL wearable', { rateHz: 130, counterRange: 1, minUncountedLossS: 0.3 }, { burstS: 0.56, jitterS: 0.5 }],
    ['OpenSignals over TCP', { rateHz: 700, counterRange: 65536 }, { jitterS: 1 }],
    ['EGI format 2 or RDA', { rateHz: 500, counterRange: Infinity }, { jitterS: 1 }],
  ] as const)('on %s', ([, counterConfig, options]) => {
    expect(simulateLink(counterConfig, options)).toMatchObject({ gaps: [], undeliveredCount: 0 });
  });
});

test('jitter delays delivery by less than 1 s', () => {
  expect(simulateLink(BITALINO).maxHoldS).toBeLessThan(1);
});

describe.for(SEEDS)('a BITalino with 100 ms of jitter, seed %d', (seed) => {
  const findGaps = (sampleCount: number) =>
    simulateLink(BITALINO, { durationS: 100, seed, loss: { startS: 60, sampleCount } }).gaps;

  test.for([16, 32, 48])('reports a loss of %d frames, which is within the jitter, in the next 30 s', (sampleCount) => {
    expect(findGaps(sampleCount)).toEqual([
      { sampleCount, startS: expect.toSatisfy((startS: number) => startS >= 60 && startS < 90) },
    ]);
  });

  test.for([5, 160, 1600, 2003])('locates a loss of %d frames to within one counter cycle', (sampleCount) => {
    expect(findGaps(sampleCount)).toEqual([
      {
        sampleCount: expect.toBeOneOf([sampleCount, sampleCount + 16]),
        startS: expect.closeTo(60 + sampleCount / 1000, 1),
      },
    ]);
  });
});

test('a 0.4 s loss is detected under jitter without a counter', () => {
  const counterConfig = { rateHz: 500, counterRange: 1, minUncountedLossS: 0.25 };
  const { gaps } = simulateLink(counterConfig, { durationS: 30, loss: { startS: 15, sampleCount: 200 } });
  expect(gaps).toEqual([
    { sampleCount: expect.toSatisfy((count: number) => Math.abs(count - 200) < 15), startS: expect.closeTo(15.4, 1) },
  ]);
});

describe('samples that arrive in bursts', () => {
  /** Returns the sent sample indexes and those that the timer derives, at 1000 Hz with a 4-bit counter. */
  function runTimer(burstMs: number, isLost: (sample: number) => boolean, getArrivalMs = (ms: number) => ms) {
    const timer = new SampleTimer({ rateHz: 1000, counterRange: 16 }, () => undefined);
    const sent: number[] = [];
    const timesS: number[] = [];
    for (let ms = burstMs; ms <= 10_000; ms += burstMs) {
      const burst = Array.from({ length: burstMs }, (_, index) => ms - burstMs + index).filter(
        (sample) => !isLost(sample),
      );
      sent.push(...burst);
      timer.push(
        burst.map((sample) => sample % 16),
        50 + (getArrivalMs(ms) * 1.0001 + (ms % 3)) / 1000,
        (chunkTimesS) => timesS.push(...chunkTimesS),
      );
    }
    timer.flush();
    return { sent, numbers: timesS.map((timeS) => Math.round(1e6 * (timeS - timesS[0]!)) / 1000) };
  }

  test.for([
    [16, 0],
    [500, 0],
    [16, 5],
    [500, 5],
    [16, 16],
    [16, 48],
    [500, 37],
    [500, 1000],
    [20, 2003],
  ] as const)('of %d ms are evenly spaced around a gap of %d', ([burstMs, lostCount]) => {
    const { sent, numbers } = runTimer(burstMs, (sample) => sample >= 4000 && sample < 4000 + lostCount);
    expect(numbers).toEqual(sent);
  });

  test.for([500, 1600, 1700])('have one gap of %d when CPU load delays the preceding reads', (lostCount) => {
    const { sent, numbers } = runTimer(
      20,
      (sample) => sample >= 4000 && sample < 4000 + lostCount,
      (ms) => (ms > 3400 && ms <= 4000 ? ms + 18 : ms),
    );
    expect(numbers).toEqual(sent);
  });

  test('have no gap after a stall whose backlog drains slowly', () => {
    const { sent, numbers } = runTimer(
      16,
      () => false,
      (ms) => (ms < 2000 ? ms : Math.max(ms, 4000 + (ms - 2000) / 2)),
    );
    expect(numbers).toEqual(sent);
  });

  test('throw when the counter runs ahead of the clock or decreases', () => {
    for (const counter of [1e6, 0]) {
      const timer = new SampleTimer({ rateHz: 500, counterRange: Infinity }, () => undefined);
      timer.push([7, 8], 1, () => undefined);
      expect(() => timer.push([counter], 1.1, () => undefined)).toThrow(CorruptStreamError);
    }
  });
});
