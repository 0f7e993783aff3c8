import { z } from 'zod';
import { UserError } from '#core/base/errors.ts';
import { computeMedian, computeQuantile } from '#core/base/statistics.ts';

export const FLASH_COUNT = 20;
export const FLASH_S = 0.25;
export const MIN_SENSOR_RATE_HZ = 200;
const MAX_DELAY_S = 0.2;

export const displayDelaySchema = z.object({
  /** The median delay from a frame's timestamp to the light onset in the sensor's stream. */
  delayS: z.number(),
  /** From the 10th to the 90th percentile. */
  spreadS: z.number(),
  measuredAt: z.string(),
});
export type DisplayDelay = z.infer<typeof displayDelaySchema>;

/** Measures the delay from each flash to the signal's 50% crossing. The sensor may have either polarity. */
export function measureDisplayDelay(
  flashesS: readonly number[],
  timesS: readonly number[],
  light: readonly number[],
): Omit<DisplayDelay, 'measuredAt'> {
  const delaysS = flashesS.flatMap((flashS) => {
    const findIndexesBetween = (fromS: number, toS: number): number[] =>
      [...timesS.keys()].filter((index) => timesS[index]! >= flashS + fromS && timesS[index]! < flashS + toS);
    const darkValues = findIndexesBetween(-0.05, 0).map((index) => light[index]!);
    const darkLevel = computeMedian(darkValues);
    const litLevel = computeMedian(findIndexesBetween(MAX_DELAY_S, FLASH_S).map((index) => light[index]!));
    if (!(Math.abs(litLevel - darkLevel) > 3 * (computeQuantile(darkValues, 0.9) - computeQuantile(darkValues, 0.1))))
      return [];
    const getLitFraction = (index: number): number => (light[index]! - darkLevel) / (litLevel - darkLevel);
    const crossingIndex = findIndexesBetween(0, FLASH_S).find((index) => getLitFraction(index) >= 0.5)!;
    const overshoot = Math.min(
      1,
      (getLitFraction(crossingIndex) - 0.5) / (getLitFraction(crossingIndex) - getLitFraction(crossingIndex - 1)),
    );
    return [timesS[crossingIndex]! - overshoot * (timesS[crossingIndex]! - timesS[crossingIndex - 1]!) - flashS];
  });
  if (delaysS.length < 0.8 * FLASH_COUNT) {
    throw new UserError(
      `The sensor saw ${delaysS.length} of ${FLASH_COUNT} flashes, so nothing was stored. Tape it over the bottom left corner of the participant's screen, and choose its channel.`,
    );
  }
  return { delayS: computeMedian(delaysS), spreadS: computeQuantile(delaysS, 0.9) - computeQuantile(delaysS, 0.1) };
}
