import { createEvents, type EventAttributes } from 'ics';
import { UserError } from '#core/base/errors.ts';
import { getPlannedDays, getPromptsOn, type DiaryPlan } from './plan.ts';

/** Creates an iCalendar file with a reminder for each prompt. UIDs are stable, so a re-import replaces the entries. */
export function createPromptCalendar(participant: string, plan: DiaryPlan): string {
  const url = plan.link.replace(/\{participant\}|%7Bparticipant%7D/gi, encodeURIComponent(participant));
  const title = 'How do you feel? Five questions';
  const events = getPlannedDays(plan)
    .flatMap((day) => getPromptsOn(plan, day))
    .map(({ atS }): EventAttributes => ({
      uid: `${encodeURIComponent(participant)}-${atS}@stresslab`,
      start: 1000 * atS,
      startInputType: 'utc',
      duration: { minutes: 5 },
      busyStatus: 'FREE',
      title,
      description: `Your code is ${participant}. Please answer for the last ${plan.everyHours} hours: ${url}`,
      url,
      alarms: [{ action: 'display', description: title, trigger: { minutes: 1, before: true } }],
    }));
  const { error, value } = createEvents(events, { productId: 'Stresslab' });
  if (!value)
    throw new UserError(
      `The calendar could not be made for link "${url}" (${error?.message ?? ''}). Check the survey's address.`,
      { cause: error },
    );
  return value;
}
