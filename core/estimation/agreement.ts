import { SCORED_LABELS } from '#core/training/examples.ts';
import type { Span } from '#core/protocol/labels.ts';
import { computeMean } from '#core/base/statistics.ts';

/** Skipped at the start of each span, where the estimate's window still covers the previous span. */
const SETTLING_S = 30;
/**
 * The minimum scored duration per class. Classes have equal weight, so a few seconds of one would dominate the result.
 */
const MIN_SCORED_S = 20;

/**
 * Returns the balanced accuracy of a model against the span labels, or undefined if no class has enough scored time.
 * `probabilities` holds one value per second from `startS`.
 */
export function computeRunningAgreement(
  probabilities: readonly (number | undefined)[],
  spans: readonly Span[],
  startS: number,
): number | undefined {
  const calm = { agreed: 0, count: 0 };
  const stress = { agreed: 0, count: 0 };
  for (const span of spans.filter(({ label }) => SCORED_LABELS.includes(label))) {
    const counts = span.label === 'stress' ? stress : calm;
    const end = Math.min(probabilities.length, Math.floor(span.endS - startS));
    for (let second = Math.ceil(span.startS - startS) + SETTLING_S; second < end; second++) {
      const probability = probabilities[second];
      if (probability === undefined) continue;
      counts.count++;
      if (probability > 0.5 === (counts === stress)) counts.agreed++;
    }
  }
  const fractions = [calm, stress].flatMap(({ agreed, count }) => (count >= MIN_SCORED_S ? agreed / count : []));
  return fractions.length > 0 ? computeMean(fractions) : undefined;
}
