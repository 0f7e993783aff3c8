import { shallowRef, watch, type Ref } from 'vue';
import type { SessionQuality } from '#core/review/review-types.ts';
import { getErrorMessage } from '#core/base/errors.ts';
import type { SessionSummary } from '#core/session/session-record.ts';
import { connection } from '#renderer/shared/station.ts';

/** Results are published in batches, because rendering after each response takes longer than the requests. */
const UPDATE_INTERVAL_MS = 400;
/** Lets the station summarise one session while it reads the next. */
const MAX_CONCURRENT_REQUESTS = 3;

/** The quality summary or an error message, by session ID. */
type QualityResults = Map<number, SessionQuality | string>;

/** Survives unmounting, so that the overview appears immediately on return from the viewer. */
let cache = { studyDirectory: '', results: new Map() as QualityResults };

/** Removes a session's cached summary. Call it after the session is corrected. */
export function invalidateQuality(sessionId: number): void {
  cache.results.delete(sessionId);
}

/** Loads each session's quality summary incrementally. Cached summaries are shown immediately and refreshed last. */
export function useQualities(studyDirectory: string, sessions: Ref<SessionSummary[]>): Ref<QualityResults> {
  if (cache.studyDirectory !== studyDirectory) cache = { studyDirectory, results: new Map() };
  const { results } = cache;
  const publishedResults = shallowRef(new Map(results));
  watch(
    sessions,
    async (sessionList, _, onCleanup) => {
      const queue = sessionList
        .map(({ id }) => id)
        .sort((left, right) => Number(results.has(left)) - Number(results.has(right)));
      const publishResults = (): void => {
        publishedResults.value = new Map(results);
      };
      const timer = setInterval(publishResults, UPDATE_INTERVAL_MS);
      onCleanup(() => {
        queue.length = 0;
      });
      const drainQueue = async (): Promise<void> => {
        for (let sessionId = queue.shift(); sessionId !== undefined; sessionId = queue.shift())
          results.set(sessionId, await connection.call('review.quality', { sessionId }).catch(getErrorMessage));
      };
      await Promise.all(Array.from({ length: MAX_CONCURRENT_REQUESTS }, drainQueue));
      clearInterval(timer);
      publishResults();
    },
    { immediate: true },
  );
  return publishedResults;
}
