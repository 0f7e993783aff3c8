import { expect, test } from 'vitest';
import type { SessionEvent } from '#core/events/session-events.ts';
import { getSelfReports } from '#core/session/self-reports.ts';
import { ProtocolRepository } from '#main/station/study/protocol-repository.ts';

const repository = new ProtocolRepository(undefined);

test('a rating applies to the preceding condition', () => {
  const advances = [10, 20, 30, 40, 50, 60, 70].map((timeS): SessionEvent => ({ type: 'advance', timeS }));
  const answers = [1, 2, 3, 4, 5].map((item): SessionEvent => ({
    type: 'answer',
    timeS: 70 + item,
    entry: 8,
    questionnaire: 'pss-5',
    item,
    value: 4,
  }));
  expect(
    getSelfReports({ protocol: repository.getProtocol('tsst'), startS: 0, events: [...advances, ...answers] }),
  ).toEqual([
    { questionnaire: 'pss-5', phase: 'ratings', startS: 50, endS: 70, scores: { total: 18 }, selfReport: 'high' },
  ]);
});
