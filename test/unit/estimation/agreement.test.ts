import { expect, test } from 'vitest';
import { computeRunningAgreement } from '#core/estimation/agreement.ts';
import { createSpan } from '#test/support/live-estimation.ts';

test('agreement is class-balanced over the settled part of each phase', () => {
  const spans = [
    createSpan('none', 0, 10),
    createSpan('baseline', 10, 100),
    createSpan('rest', 100, 190),
    createSpan('stress', 190, 340),
  ];
  const probabilities = Array.from({ length: 340 }, (_, second) => (second < 280 ? 0.2 : 0.8));
  expect(computeRunningAgreement(probabilities, spans, 0)).toBe(0.75);
});
