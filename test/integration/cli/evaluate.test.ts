import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCli } from '#test/support/cli.ts';
import { getDataPath, skipUnlessData } from '#test/support/data.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';

describe('import and evaluate', () => {
  // The windows and balanced accuracies of the NeuroKit2, SciPy and scikit-learn baseline on the same manifests.
  test.for([
    ['wesad', 15, 892, 0.967],
    ['eegmat', 18, 1617, 0.756],
  ] as const)(
    '%s scores within 3 points of the Python baseline',
    async ([name, participants, windows, baseline], context) => {
      skipUnlessData(context);
      const study = createTemporaryDirectory();
      const manifest = getDataPath(`${name}/segments.csv`);
      await runCli('import', '--study', study, '--manifest', manifest);
      expect(await runCli('import', '--study', study, '--manifest', manifest)).toMatchObject({ imported: 0 });
      const scores = await runCli('evaluate', '--study', study);
      expect(scores).toMatchObject({ participants, windows });
      expect(scores.balancedAccuracy).toBeGreaterThan(baseline - 0.03);
    },
  );

  test('a failed import leaves the study as it was', async (context) => {
    skipUnlessData(context);
    const study = createTemporaryDirectory();
    const directory = createTemporaryDirectory();
    writeFileSync(join(directory, 'bad.zip'), 'not a zip');
    writeFileSync(
      join(directory, 'm.csv'),
      `participant,file,label,start_s,end_s\nA,${getDataPath('wesad/S2.zip')},stress,0,9\nB,bad.zip,stress,0,9`,
    );
    await expect(runCli('import', '--study', study, '--manifest', join(directory, 'm.csv'))).rejects.toThrow('bad.zip');
    expect(readdirSync(study)).toEqual(['study.db']);
    await expect(runCli('evaluate', '--study', study)).rejects.toThrow('has no sessions');
  });
});
