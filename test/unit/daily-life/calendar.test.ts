import { expect, test } from 'vitest';
import { createPromptCalendar } from '#core/daily-life/calendar.ts';
import { diaryPlanSchema } from '#core/daily-life/plan.ts';

const plan = diaryPlanSchema.parse({
  firstDay: '2024-03-29',
  timeZone: 'Europe/Berlin',
  link: 'https://survey.example/?id={participant}',
});

test('prompts keep their local time across a daylight saving change', () => {
  const calendar = createPromptCalendar('P1', plan);
  const starts = calendar.match(/(?<=DTSTART:)\w+/g)!;
  expect([starts.length, starts[0], starts[8], starts.at(-1)]).toEqual([
    28,
    '20240329T110000Z',
    '20240331T100000Z',
    '20240404T190000Z',
  ]);
});

test('the survey link contains the participant ID', () => {
  const calendar = createPromptCalendar('P1', plan);
  expect(calendar).toContain('URL:https://survey.example/?id=P1');
});
