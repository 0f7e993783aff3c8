import { uptime } from 'node:os';
import type { Clock } from '#core/time/clock.ts';

/** The operating system's monotonic clock: the same in every process, and the one that LSL uses. */
export const monotonicClock: Clock = { nowS: () => Number(process.hrtime.bigint()) / 1e9 };

/** The monotonic clock plus `shiftS`, the time that it did not count during system sleeps and restarts. */
export class StationClock implements Clock {
  shiftS = 0;

  nowS(): number {
    return monotonicClock.nowS() + this.shiftS;
  }
}

/** Shorter stalls are ignored, since every connection buffers for longer than this. */
const MIN_SLEEP_S = 3;

const SYSTEM_CLOCKS = { monotonicS: () => monotonicClock.nowS(), wallS: () => Date.now() / 1000, uptimeS: uptime };

/** Detects that this process was suspended. Call `detectSleep` several times per second. */
export class SleepDetector {
  private monotonicS: number;
  private wallS: number;
  private uptimeLeadS: number;

  constructor(private readonly clocks = SYSTEM_CLOCKS) {
    this.monotonicS = clocks.monotonicS();
    this.wallS = clocks.wallS();
    this.uptimeLeadS = clocks.uptimeS() - this.monotonicS;
  }

  /** `missedS` is the part of the sleep that the monotonic clock did not count, as on Linux. */
  detectSleep(): { sleptS: number; missedS: number } | undefined {
    const monotonicS = this.clocks.monotonicS();
    const wallS = this.clocks.wallS();
    const monotonicElapsedS = monotonicS - this.monotonicS;
    const wallElapsedS = wallS - this.wallS;
    this.monotonicS = monotonicS;
    this.wallS = wallS;
    if (Math.max(monotonicElapsedS, wallElapsedS) < MIN_SLEEP_S) return undefined;
    // The wall clock also jumps when the date is set. The uptime, though coarse, advances only in a real sleep.
    const leadS = this.clocks.uptimeS() - monotonicS;
    const missedS = leadS - this.uptimeLeadS > MIN_SLEEP_S / 2 ? Math.max(0, wallElapsedS - monotonicElapsedS) : 0;
    this.uptimeLeadS = leadS;
    return monotonicElapsedS + missedS < MIN_SLEEP_S ? undefined : { sleptS: monotonicElapsedS + missedS, missedS };
  }
}
