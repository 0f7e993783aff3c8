import { createRegularTimes, type Chunk, type StreamInfo } from '#core/signal/stream.ts';
import type { SampleReader, SignalSource } from './source.ts';

/** Emits a stream's samples when the clock reaches their timestamps. */
export class SampleScheduler {
  private readonly read: SampleReader;
  private emittedCount = 0;

  constructor(
    source: SignalSource,
    readonly stream: StreamInfo,
    private readonly startS: number,
  ) {
    this.read = source.open(stream);
  }

  /** Returns the samples before `nowS` that have not been emitted, in multiples of `burstSize`. */
  takeDueSamples(nowS: number, burstSize = 1): Chunk<Float32Array> {
    const elapsedCount = Math.max(0, Math.ceil((nowS - this.startS) * this.stream.rateHz - 1e-6));
    const count = Math.max(0, elapsedCount - (elapsedCount % burstSize) - this.emittedCount);
    const timesS = createRegularTimes(this.startS, this.stream.rateHz, this.emittedCount, count);
    this.emittedCount += count;
    return { timesS, values: this.read(count) };
  }
}
