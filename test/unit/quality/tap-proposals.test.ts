import { describe, expect, test } from 'vitest';
import { createSeededRandom } from '#core/base/random.ts';
import { proposeAlignments } from '#core/quality/tap-proposals.ts';
import { createRegularTimes } from '#core/signal/stream.ts';
import { E4_SIGNALS } from '#core/codecs/e4.ts';
import { encodeXdf, openXdfBytes } from '#test/support/simulated-clocks.ts';

describe('alignment by double taps', () => {
  /** An hour of sitting, with a walk, one lone knock and the given double taps. */
  function recordTaps(tapsS: number[], e4TimeS: (trueS: number) => number) {
    const random = createSeededRandom(3);
    const knocksS = [...tapsS.flatMap((timeS) => [timeS, timeS + 0.31]), 900];
    const computeMovementG = (timeS: number) =>
      1 +
      0.01 * random.nextNormal() +
      (timeS > 1500 && timeS < 1560 ? Math.max(0, Math.sin(4 * Math.PI * timeS)) ** 8 : 0) +
      knocksS.reduce((sum, knockS) => sum + (timeS >= knockS ? 1.5 * Math.exp((knockS - timeS) / 0.03) : 0), 0);
    return encodeXdf((encoder) => {
      [
        { device: 'Chest', rateHz: 200 },
        { device: 'E4', rateHz: 32 },
      ].forEach((deviceInfo, index) => {
        encoder.addStream(index + 2, {
          ...E4_SIGNALS.ACC.stream,
          ...deviceInfo,
          channels: [E4_SIGNALS.ACC.stream.channels[0]!],
        });
        const trueS = createRegularTimes(0, deviceInfo.rateHz, 0, 3600 * deviceInfo.rateHz);
        encoder.addSamples(index + 2, {
          timesS: index === 1 ? trueS.map(e4TimeS) : trueS,
          values: Float32Array.from(trueS, computeMovementG),
        });
      });
    });
  }

  test.for([100, -100])(
    '1.2 s and %i ppm are corrected to within one sample by the taps at start and end',
    (driftPpm) => {
      const bytes = recordTaps([30.013, 3570.4], (trueS) => 1.2 + trueS * (1 + driftPpm / 1e6));
      const alignments = proposeAlignments(openXdfBytes(bytes), 10);
      expect(alignments).toMatchObject([{ device: 'E4', reference: 'Chest', anchors: [{}, {}] }]);
      const { firstS, lastS } = openXdfBytes(bytes, { alignments }).streams[1]!;
      expect(Math.abs(firstS)).toBeLessThan(1 / 32);
      expect(Math.abs(lastS - (3600 - 1 / 32))).toBeLessThan(1 / 32);
    },
  );

  test('steps and a lone knock are not taken for taps', () => {
    expect(proposeAlignments(openXdfBytes(recordTaps([], (trueS) => trueS + 1.2)), 10)[0]!.anchors).toEqual([]);
  });
});
