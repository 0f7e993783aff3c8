import { expect, test } from 'vitest';
import { BITALINO_TRANSFERS, RESPIBAN_TRANSFERS } from '#core/codecs/plux.ts';

test('RespiBAN ECG counts convert as published', () => {
  expect(RESPIBAN_TRANSFERS.ecg!.fromCount(32452)).toBeCloseTo(-0.0144653, 7);
});

test('RespiBAN EDA counts convert as published', () => {
  expect(RESPIBAN_TRANSFERS.eda!.fromCount(46888)).toBeCloseTo(17.886353, 6);
});

test('RespiBAN respiration counts convert as published', () => {
  expect(RESPIBAN_TRANSFERS.respiration!.fromCount(33912)).toBeCloseTo(1.745605, 6);
});

test('RespiBAN temperature converts in both directions as published', () => {
  expect(RESPIBAN_TRANSFERS.temperature!.fromCount(28000)).toBeCloseTo(31.8196, 4);
  expect(RESPIBAN_TRANSFERS.temperature!.toCount(31.8196)).toBe(28000);
});

test('RespiBAN acceleration counts convert as published', () => {
  expect(RESPIBAN_TRANSFERS.acceleration!.fromCount(38000)).toBeCloseTo(1);
});

test('BITalino ECG counts convert as published', () => {
  expect(BITALINO_TRANSFERS.ecg!.fromCount(496)).toBeCloseTo(-0.046875, 7);
});
