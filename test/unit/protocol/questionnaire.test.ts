import { expect, test } from 'vitest';
import { findById } from '#core/base/errors.ts';
import { scorePss5 } from '#core/protocol/pss5.ts';
import { hasItemText, scoreAnswers } from '#core/protocol/questionnaire.ts';
import { ProtocolRepository } from '#main/station/study/protocol-repository.ts';

const repository = new ProtocolRepository(undefined);
const questionnaires = repository.readContents('questionnaire');
const scoreQuestionnaire = (id: string, answers: (number | null | undefined)[]) =>
  scoreAnswers(
    findById(questionnaires, id, 'questionnaire'),
    Object.fromEntries(answers.map((answer, index) => [index + 1, answer])),
  );

// Each set of answers reaches the limit of the published range.
test.for([
  ['pss-5', [1, 1, 6, 6, 6], { total: 30 }],
  ['pss-10', [4, 4, 4, 0, 0, 4, 0, 0, 4, 4], { total: 40 }],
  ['pss-14', [4, 4, 4, 0, 0, 0, 0, 4, 0, 0, 4, 4, 0, 4], { total: 56 }],
  ['panas', [5, 1, 5, 1, 5, 1, 1, 1, 5, 5, 1, 5, 1, 5, 1, 5, 5, 1, 5, 1], { positive: 50, negative: 10 }],
  ['stai-6', [1, 4, 4, 1, 1, 4], { total: 80 }],
  ['sam', [9, 1, 5], { valence: 9, arousal: 1, dominance: 5 }],
  [
    'sssq',
    [1, 5, 1, 1, 5, 1, 1, 1, 1, 1, 5, 5, 5, 3, 3, 3, 5, 3, 3, 3, 5, 5, 3, 3],
    { engagement: 5, distress: 1, worry: 3 },
  ],
  ['nasa-tlx', [100, 100, 100, 100, 100, 100], { workload: 100 }],
  ['vas', [100], { stress: 100 }],
] as const)('%s is scored with its published key', ([id, answers, scores]) => {
  expect(scoreQuestionnaire(id, [...answers]).scores).toMatchObject(scores);
});

test('PSS-5 is high only above the threshold, which defaults to 15', () => {
  expect(
    [scoreQuestionnaire('pss-5', [4, 4, 3, 3, 3]), scorePss5([4, 4, 3, 3, 4]), scorePss5([4, 4, 3, 3, 4], 17)].map(
      ({ selfReport }) => selfReport,
    ),
  ).toEqual(['low', 'high', 'low']);
});

test('PSS-5 has no score if an item is declined or missing', () => {
  expect([scoreQuestionnaire('pss-5', [4, 4, 3, 3, null]), scoreQuestionnaire('pss-5', [4, 4, 3, 3])]).toEqual([
    { scores: {} },
    { scores: {} },
  ]);
});

test('licensed instruments ship without item text', () => {
  expect(questionnaires.filter(hasItemText).map(({ id }) => id)).toEqual(['nasa-tlx', 'pss-5', 'vas']);
});
