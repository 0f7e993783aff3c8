import { expect, test } from 'vitest';
import { KLECKNER_LIMITS, findEdaArtefacts } from '#core/signal/eda/artefacts.ts';

test('EDA is rejected for 5 s around contact loss, low temperature or movement', () => {
  const createConstantSignal = (value: number) => new Array<number>(400).fill(value);
  const microsiemens = createConstantSignal(2).with(50, 0).with(300, 1.5);
  const signals = {
    microsiemens,
    celsius: createConstantSignal(33).with(150, 25),
    movementG: createConstantSignal(1).with(300, 1.4),
  };
  const isArtefact = findEdaArtefacts(signals, KLECKNER_LIMITS);
  expect([30, 70, 130, 170, 280, 320].map((index) => isArtefact[index])).toEqual([1, 1, 1, 1, 1, 1]);
  expect([29, 71, 129, 171, 279, 321].map((index) => isArtefact[index])).toEqual([0, 0, 0, 0, 0, 0]);
});
