import type { SessionQuality } from './review-types.ts';
import { computeMean } from '#core/base/statistics.ts';
import type { SessionSummary } from '#core/session/session-record.ts';
import { getCountedPhases, computeUsableFraction } from './summary.ts';

export const TREND_KINDS = ['operator', 'device', 'electrode'] as const;
export type TrendKind = (typeof TREND_KINDS)[number];

export interface TrendPoint {
  summary: SessionSummary;
  /** The session's zero-based chronological index in the study. */
  sessionIndex: number;
  /** From 0 to 1. An electrode has 0 in a session where it was marked bad, and otherwise 1. */
  usable: number;
  /** Deviations for an operator, gaps for a device, and kΩ for an electrode. NaN if it was not measured. */
  figure: number;
}

/** The data quality of the sessions that involve one operator, device or electrode. */
export interface Trend {
  name: string;
  points: TrendPoint[];
  usable: number;
  /** Mean `usable` of the later half of the sessions minus that of the earlier half. NaN with too few sessions. */
  change: number;
  figure: number;
}

const MIN_SESSIONS_FOR_CHANGE = 6;

type Observation = Pick<TrendPoint, 'usable' | 'figure'> & { name: string };

function computeMeanUsable({ phases }: SessionQuality, signals: readonly string[]): number {
  return computeMean(signals.map((signal) => computeUsableFraction(getCountedPhases(phases), signal)));
}

/** Returns, by device, the electrodes that were marked bad or have an impedance measurement in any session. */
function findNotableElectrodes(sessions: readonly SessionQuality[]): Map<string, Set<string>> {
  const byDevice = Map.groupBy(
    sessions.flatMap(({ devices }) => devices),
    ({ name }) => name,
  );
  return new Map(
    [...byDevice].map(([name, deviceSessions]) => [
      name,
      new Set(
        deviceSessions.flatMap(({ electrodes }) =>
          electrodes ? [...electrodes.bad, ...Object.keys(electrodes.kiloohms)] : [],
        ),
      ),
    ]),
  );
}

function createObserver(
  kind: TrendKind,
  sessions: readonly SessionQuality[],
): (session: SessionQuality) => Observation[] {
  if (kind === 'operator')
    return (session) => {
      const usable = computeMeanUsable(
        session,
        session.devices.flatMap(({ signals }) => signals),
      );
      return session.operator ? [{ name: session.operator, usable, figure: session.deviations.length }] : [];
    };
  if (kind === 'device')
    return (session) =>
      session.devices.map(({ name, signals, gapCount }) => ({
        name,
        usable: computeMeanUsable(session, signals),
        figure: gapCount,
      }));
  const notable = findNotableElectrodes(sessions);
  return ({ devices }) =>
    devices.flatMap(({ name, electrodes }) =>
      electrodes
        ? Array.from(notable.get(name)!, (label) => ({
            name: `${label}, ${name}`,
            usable: Number(!electrodes.bad.includes(label)),
            figure: electrodes.kiloohms[label] ?? NaN,
          }))
        : [],
    );
}

/** Returns the trends in ascending order of usable fraction. */
export function computeTrends(kind: TrendKind, sessions: readonly SessionQuality[]): Trend[] {
  const getStartMs = ({ summary }: SessionQuality): number => Date.parse(summary.startedAt ?? '') || 0;
  const observe = createObserver(kind, sessions);
  const observed = sessions
    .toSorted((left, right) => getStartMs(left) - getStartMs(right) || left.summary.id - right.summary.id)
    .flatMap((session, index) =>
      observe(session).map((observation): Observation & TrendPoint => ({
        ...observation,
        summary: session.summary,
        sessionIndex: index,
      })),
    )
    .filter(({ usable }) => Number.isFinite(usable));
  return [...Map.groupBy(observed, ({ name }) => name)]
    .map(([name, points]): Trend => {
      const fractions = points.map(({ usable }) => usable);
      const half = Math.floor(fractions.length / 2);
      return {
        name,
        points,
        usable: computeMean(fractions),
        change:
          fractions.length < MIN_SESSIONS_FOR_CHANGE
            ? NaN
            : computeMean(fractions.slice(-half)) - computeMean(fractions.slice(0, half)),
        figure: computeMean(points.map(({ figure }) => figure).filter(Number.isFinite)),
      };
    })
    .sort((left, right) => left.usable - right.usable || right.figure - left.figure || 0);
}
