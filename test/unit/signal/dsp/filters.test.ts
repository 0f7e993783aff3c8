import { test } from 'vitest';
import { designButterworth, createFilterBank, designNotch } from '#core/signal/dsp/filters.ts';
import { compileKernels } from '#main/platform/kernels.ts';
import reference from '#test/fixtures/reference.json' with { type: 'json' };
import { expectClose } from '#test/support/signals.ts';

const kernels = compileKernels();

test('filters match SciPy across chunks on a signal with a large offset', () => {
  const { samples, filtered } = reference.filters;
  const bank = createFilterBank(
    kernels,
    [...designButterworth('high', 2, 0.5, 500), ...designButterworth('low', 6, 45, 500), designNotch(50, 2, 500)],
    3,
    200,
  );
  const output = [samples.slice(0, 77), samples.slice(77)].flatMap((rows, chunk) => {
    rows.forEach((row, index) => bank.samples.set(row, index * bank.stride));
    if (chunk === 0) bank.initialiseFromFirstRow();
    bank.run(rows.length);
    return rows.flatMap((_, index) => [...bank.samples.subarray(index * bank.stride, index * bank.stride + 3)]);
  });
  expectClose(output, filtered.flat(), 1e-6);
});
