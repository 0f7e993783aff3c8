import { beforeEach, expect, test } from 'vitest';
import { parseWesadQuestionnaire } from '#core/formats/wesad/questionnaires.ts';
import { readText } from '#main/platform/files.ts';
import { getDataPath, skipUnlessData } from '#test/support/data.ts';

beforeEach((context) => skipUnlessData(context));

const readPhases = () =>
  parseWesadQuestionnaire(readText(getDataPath('wesad/quest/S2_quest.csv')), 'S2_quest.csv').phases;

test('phases keep their recorded order', () => {
  const phases = readPhases();
  expect(phases.map(({ phase }) => phase)).toEqual(['Base', 'TSST', 'Medi 1', 'Fun', 'Medi 2']);
});

test('times are parsed as minutes.seconds', () => {
  const phases = readPhases();
  expect(phases[1]).toMatchObject({ label: 'stress', startS: 2395, endS: 3030 });
});

test('answers are scored with the WESAD keys', () => {
  const phases = readPhases();
  expect(phases[1]!.scores).toEqual({
    'wesad-panas': { positive: 33, negative: 23, stressed: 3 },
    'wesad-stai': { total: 20 },
    sam: { valence: 5, arousal: 4 },
    'wesad-sssq': { engagement: 14, worry: 12, distress: 7 },
  });
});
