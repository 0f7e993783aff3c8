import { killRepeatedly } from '#test/support/crash-recovery.ts';
import { createMaxRow } from '../row.ts';

/** Each takes about two seconds. STRESSLAB_KILLS=200 runs the full trial. */
const KILL_COUNT = Number(process.env.STRESSLAB_KILLS ?? 10);

export async function measure() {
  const { lossesS, acknowledged, lostEvents, duplicateEventCount, verification } = await killRepeatedly(KILL_COUNT, 1);
  const failedSessions = verification.sessions.filter(({ ok }: { ok: boolean }) => !ok);
  return [
    createMaxRow(
      `${KILL_COUNT} kills: longest stretch sent but not in the file, any stream`,
      Math.max(...lossesS),
      's',
      0.2,
    ),
    createMaxRow(
      `${KILL_COUNT} kills: events lost or doubled, of ${acknowledged} acknowledged`,
      lostEvents.length + duplicateEventCount,
      'events',
      0,
    ),
    createMaxRow(
      `${KILL_COUNT} kills: recordings that fail verify, of ${verification.sessions.length}`,
      failedSessions.length,
      'recordings',
      0,
    ),
  ];
}
