import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { FEATURE_SETS } from '#core/features/registry.ts';
import { extractExamples } from '#core/training/examples.ts';
import { loadPipeline } from '#core/ml/pipeline.ts';
import { findById } from '#core/base/errors.ts';
import { computeSigmoid } from '#core/base/statistics.ts';
import { playVisit } from '#main/jobs/playback.ts';
import { Study } from '#main/station/study/database/study.ts';
import { runCli } from '#test/support/cli.ts';
import { kernels, shippedModels } from '#test/support/live-estimation.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { expectClose } from '#test/support/signals.ts';

const PROTOCOL = `id: short
name: Short
phases:
  - { id: calm, name: Calm, label: baseline, durationS: 65 }
  - { id: task, name: Task, label: stress, durationS: 95 }
`;

test("a session's stored estimates equal those computed from its recording", { timeout: 120_000 }, async () => {
  const directory = createTemporaryDirectory();
  mkdirSync(join(directory, 'protocols'));
  writeFileSync(join(directory, 'protocols/short.yaml'), PROTOCOL);
  await runCli('run', 'short', '--study', directory, '--participant', 'P1', '--simulate', '--speed', '500');
  const study = new Study(directory);
  const record = study.sessions.getRecord(study.sessions.list()[0]!.id);
  const stored = study.estimates.list(record.id);
  study.close();

  for (const { id, featureSet, pipeline, probabilitySlope } of shippedModels.filter(({ calibrated }) => calibrated)) {
    const score = loadPipeline(pipeline, kernels);
    const examples = extractExamples(findById(FEATURE_SETS, featureSet.id, 'set'), 'P1', playVisit([record]), kernels);
    const findStoredEstimate = (endS: number) =>
      stored.find(({ model, timeS }) => model === id && Math.abs(timeS - record.startS - endS) < 1e-6);
    expect(examples.length).toBeGreaterThan(1);
    expectClose(
      examples.map(({ endS }) => findStoredEstimate(endS)!.probability!),
      examples.map(({ row }) => computeSigmoid(probabilitySlope * score(row!))),
      1e-4,
    );
  }
  expect(record.events.flatMap((event) => (event.type === 'calibrated' ? event.signals : [])).sort()).toEqual([
    'EEG',
    'heart',
    'skin',
  ]);
});
