import { questionnaireSchema, scoreAnswers, type QuestionnaireScores } from './questionnaire.ts';

/** The order in which `scorePss5` takes its answers. */
export const PSS5_MOODS = ['happiness', 'cheerfulness', 'anger', 'sadness', 'frustration'] as const;

/** Scores PSS-5 answers from a survey tool, each from 1 to 6. The `total` score ranges from 5 to 30. */
export function scorePss5(answers: readonly (number | null)[], highAbove = 15): QuestionnaireScores {
  const questionnaire = questionnaireSchema.parse({
    id: 'pss-5',
    name: 'PSS-5',
    scale: { min: 1, max: 6 },
    items: PSS5_MOODS,
    reversed: [1, 2],
    scores: [{ id: 'total' }],
    selfReport: { score: 'total', highAbove },
  });
  return scoreAnswers(questionnaire, Object.fromEntries(answers.map((answer, index) => [index + 1, answer])));
}
