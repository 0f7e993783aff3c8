import { test } from 'vitest';
import { applyHampelFilter, replaceOutliers } from '#core/signal/dsp/outliers.ts';
import reference from '#test/fixtures/signals.json' with { type: 'json' };
import { expectClose } from '#test/support/signals.ts';

test('the Hampel filter matches its pandas definition', () => {
  expectClose(applyHampelFilter(reference.spiky, 41), reference.hampel, 1e-6);
});

test('outlier replacement matches its pandas definition', () => {
  expectClose(replaceOutliers(reference.spiky, 41), reference.replaced, 1e-6);
});
