import type { SessionEvent } from '#core/events/session-events.ts';
import type { Chunk, Stream } from '#core/signal/stream.ts';

/** The marker stream that stores a session's event log in its recording, as one JSON object per event. */
export const EVENT_STREAM: Stream = {
  id: 1,
  device: 'Stresslab',
  name: 'Events',
  rateHz: 0,
  format: 'string',
  channels: [{ label: 'event', unit: '', role: 'marker' }],
  site: 'unknown',
  jitterS: 0,
};

export function createEventChunk(event: SessionEvent): Chunk {
  return { timesS: Float64Array.of(event.timeS), values: [JSON.stringify(event)] };
}
