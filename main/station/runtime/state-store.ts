import { homedir } from 'node:os';
import { join, sep } from 'node:path';
import { INITIAL_STATE, type StationState } from '#core/api/index.ts';
import { log } from '#main/platform/log.ts';
import type { AlarmCause } from './alarms.ts';

/** A service's view of the store: it can read every field, but write only the fields named by `Key`. */
export interface StateSlice<Key extends keyof StationState = never> {
  readonly state: Readonly<StationState>;
  update(change: Partial<Pick<StationState, Key>>): void;
  /** Raises the alarm for `cause`, or clears it if `message` is undefined. */
  setAlarm(cause: AlarmCause, message: string | undefined, error?: unknown): void;
}

type StateListener = (change: Partial<StationState>) => void;

/** Holds the state that screens display. Only the server and the command line subscribe to it; services do not. */
export class StateStore implements StateSlice<keyof StationState> {
  readonly state: Readonly<StationState> = { ...INITIAL_STATE, suggestedParent: join(homedir(), 'Stresslab') + sep };
  private readonly listeners: StateListener[] = [];

  subscribe(listener: StateListener): void {
    this.listeners.push(listener);
  }

  update(change: Partial<StationState>): void {
    Object.assign(this.state, change);
    for (const listener of this.listeners) listener(change);
  }

  setAlarm(cause: AlarmCause, message: string | undefined, error?: unknown): void {
    if (this.state.alarms[cause] === message) return;
    if (message) log.warn('alarm.raised', { cause, error });
    else log.info('alarm.cleared', { cause });
    const otherAlarms = Object.entries(this.state.alarms).filter(([otherCause]) => otherCause !== cause);
    this.update({ alarms: Object.fromEntries(message ? [...otherAlarms, [cause, message]] : otherAlarms) });
  }
}
