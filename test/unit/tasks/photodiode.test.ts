import { describe, expect, test } from 'vitest';
import { measureDisplayDelay } from '#core/tasks/photodiode.ts';

describe('the display delay', () => {
  const flashesS = Array.from({ length: 20 }, (_, flash) => 1 + 0.5334 * flash);
  const timesS = Array.from({ length: 12_000 }, (_, sample) => sample / 1000);
  const isLit = (timeS: number) => flashesS.some((flashS) => timeS >= flashS + 0.031 && timeS < flashS + 0.281);

  test.for([1, -1])('is measured with a sensor gain of %i', (gain) => {
    const light = timesS.map((timeS) => 7 + gain * Number(isLit(timeS)) + 0.03 * Math.sin(314 * timeS));
    expect(measureDisplayDelay(flashesS, timesS, light).delayS).toBeCloseTo(0.031, 3);
  });

  test('is rejected when the signal contains only mains interference', () => {
    expect(() =>
      measureDisplayDelay(
        flashesS,
        timesS,
        timesS.map((timeS) => Math.sin(314 * timeS)),
      ),
    ).toThrow('saw 0 of 20 flashes');
  });
});
