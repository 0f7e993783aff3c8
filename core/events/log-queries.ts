import type { BadChannel } from './recording-events.ts';
import { filterEventsByType, type SessionEvent } from './session-events.ts';

/** In a blind protocol, estimates are hidden unless the latest `reveal` or `conceal` event is a `reveal`. */
export function areEstimatesHidden(isBlind: boolean, events: readonly SessionEvent[]): boolean {
  return isBlind && events.findLast(({ type }) => type === 'reveal' || type === 'conceal')?.type !== 'reveal';
}

/** Returns the latest list of bad channels for each stream title. */
export function getBadChannels(events: readonly SessionEvent[]): Map<string, BadChannel[]> {
  return new Map(filterEventsByType(events, 'badChannels').map(({ stream, channels }) => [stream, channels]));
}
