import { EEG_STEP_S } from '#core/estimation/feed.ts';
import { findChannelsByRole } from '#core/signal/stream.ts';
import type { LiveStream } from './live-stream.ts';

const POLL_INTERVAL_MS = 3;

/**
 * Polls the devices near an EEG step boundary, so that the samples that complete the step are sent before the next
 * tick.
 */
export class StepBoundaryPoller {
  /** The station time of step 0. Undefined while no model runs. */
  originS: number | undefined;
  private eeg: LiveStream | undefined;
  private timer: NodeJS.Timeout | undefined;
  private newestS = NaN;

  constructor(
    private readonly tickS: number,
    private readonly poll: () => void,
    private readonly tickEarly: () => void,
  ) {}

  setStreams(streams: readonly LiveStream[]): void {
    this.eeg = streams.find(({ stream }) => stream.rateHz > 0 && findChannelsByRole(stream, 'eeg').length > 0);
  }

  schedulePolling(): void {
    const { eeg, originS } = this;
    clearInterval(this.timer);
    if (!eeg || originS === undefined || eeg.newestS === this.newestS) return;
    this.newestS = eeg.newestS;
    const getElapsedSteps = (): number => (eeg.newestS + 1 / eeg.stream.rateHz - originS) / EEG_STEP_S;
    const nextStep = Math.floor(getElapsedSteps()) + 1;
    if ((nextStep - getElapsedSteps()) * EEG_STEP_S > this.tickS) return;
    this.timer = setInterval(() => {
      this.poll();
      if (getElapsedSteps() >= nextStep) this.tickEarly();
    }, POLL_INTERVAL_MS);
  }
}
