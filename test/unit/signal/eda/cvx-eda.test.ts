import { test } from 'vitest';
import { createCvxEda } from '#core/signal/eda/cvx-eda.ts';
import { compileKernels } from '#main/platform/kernels.ts';
import reference from '#test/fixtures/signals.json' with { type: 'json' };
import { expectClose } from '#test/support/signals.ts';

test('cvxEDA matches NeuroKit2 within 0.002 µS', () => {
  const cvxEda = createCvxEda(compileKernels(), reference.eda.values.length, 4);
  // Solve another window first, to detect state that leaks between calls.
  cvxEda(reference.eda.values.toReversed());
  const { tonic, phasic } = cvxEda(reference.eda.values);
  expectClose(tonic, reference.eda.tonic, 0.002);
  expectClose(phasic, reference.eda.phasic, 0.002);
});
