import { canAnalyse } from '#core/participants/consent.ts';
import { UserError } from '#core/base/errors.ts';
import { isRehearsal, type SessionRecord } from '#core/session/session-record.ts';
import type { Study } from './database/study.ts';

interface SessionSelection {
  sessions: SessionRecord[];
  /** The number of excluded sessions, by reason. */
  leftOut: { rehearsals: number; withdrawn: number };
}

/** Selects sessions for export or training. Withdrawn participants and `activeSessionId` are always excluded. */
export function selectSessions(study: Study, includeSimulated: boolean, activeSessionId?: number): SessionSelection {
  const summaries = study.sessions.list().filter(({ id }) => id !== activeSessionId);
  const candidates = summaries.filter(({ origin }) => includeSimulated || !isRehearsal(origin));
  const records = candidates.map(({ id }) => study.sessions.getRecord(id)).filter(canAnalyse);
  const leftOut = { rehearsals: summaries.length - candidates.length, withdrawn: candidates.length - records.length };
  if (records.length > 0) return { sessions: records, leftOut };
  if (candidates.length > 0) throw new UserError(`Every participant of the study "${study.name}" has withdrawn.`);
  throw new UserError(
    summaries.length > 0
      ? `The study "${study.name}" has only simulated or replayed sessions, and those are left out unless you include them (--include-simulated on the command line).`
      : `The study "${study.name}" has no sessions. Record or import some first.`,
  );
}
