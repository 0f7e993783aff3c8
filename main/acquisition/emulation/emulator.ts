import type { Writable } from 'node:stream';
import type { FaultInjection, Interruption } from '#core/api/devices.ts';
import type { SignalSource } from '#core/simulation/source.ts';
import type { Clock } from '#core/time/clock.ts';
import { monotonicClock } from '#main/platform/clock.ts';
import type { EmulatorContext } from '#main/acquisition/device.ts';

const TICK_MS = 20;
/** Samples are dropped when the transport has buffered more than this, as on real hardware. */
const MAX_BUFFERED_BYTES = 32e6;

/** Runs one device emulator, and injects clock drift, fragmentation and interruptions. */
export class Emulator implements EmulatorContext {
  readonly clock: Clock;
  readonly variant: string | undefined;
  private readonly startS = monotonicClock.nowS();
  private readonly clockRate: number;
  private readonly timer: NodeJS.Timeout;
  private readonly tickListeners: (() => void)[] = [];
  private readonly cleanups: (() => unknown)[] = [];
  private readonly plugListeners: ((isPlugged: boolean) => void)[] = [];
  private interruption: { kind: Interruption; untilS: number } | undefined;

  constructor(
    readonly source: SignalSource,
    private readonly faults: FaultInjection = {},
  ) {
    const { driftPpm = 0, offsetS = 0, burstMs = TICK_MS } = faults;
    this.variant = faults.variant;
    this.clockRate = 1 + driftPpm / 1e6;
    this.clock = { nowS: () => this.startS + offsetS + (monotonicClock.nowS() - this.startS) * this.clockRate };
    this.timer = setInterval(() => this.tick(), burstMs);
  }

  toComputerTime(deviceTimeS: number): number {
    return this.startS + (deviceTimeS - this.startS - (this.faults.offsetS ?? 0)) / this.clockRate;
  }

  isDroppingSamples(): boolean {
    return this.interruption !== undefined;
  }

  send(transport: Writable, data: Uint8Array | string): void {
    if (this.isDroppingSamples() || transport.writableLength > MAX_BUFFERED_BYTES) return;
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    const { splitBytes = bytes.length } = this.faults;
    for (let offset = 0; offset < bytes.length; offset += splitBytes)
      transport.write(bytes.subarray(offset, offset + splitBytes));
  }

  onTick(send: () => void): void {
    this.tickListeners.push(send);
  }

  onClose(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  onPlugged(listener: (isPlugged: boolean) => void): void {
    this.plugListeners.push(listener);
  }

  interrupt(kind: Interruption, durationS: number): void {
    this.endInterruption();
    this.interruption = { kind, untilS: monotonicClock.nowS() + durationS };
    if (kind === 'disconnect') for (const listener of this.plugListeners) listener(false);
  }

  close(): void {
    clearInterval(this.timer);
    for (const cleanup of this.cleanups) cleanup();
  }

  private tick(): void {
    if (this.interruption?.kind !== 'stall') for (const send of this.tickListeners) send();
    if (monotonicClock.nowS() >= (this.interruption?.untilS ?? Infinity)) this.endInterruption();
  }

  private endInterruption(): void {
    if (this.interruption?.kind === 'disconnect') for (const listener of this.plugListeners) listener(true);
    this.interruption = undefined;
  }
}
