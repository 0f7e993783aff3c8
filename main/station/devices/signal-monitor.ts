import type { KernelModule } from '#core/base/kernels.ts';
import type { RecordingEvent } from '#core/events/recording-events.ts';
import {
  BODY_CHECK_S,
  EEG_CHECK_S,
  getBadChannels,
  checkBodyStream,
  checkEegStream,
  type SignalCheck,
} from '#core/quality/signal-check.ts';
import {
  isNumeric,
  getStreamTitle,
  type Chunk,
  type NumericValues,
  type Stream,
  type StreamChunk,
} from '#core/signal/stream.ts';
import { compileKernels } from '#main/platform/kernels.ts';

/** During a session, samples are buffered only for this long after the last check. */
const BUFFERING_TIMEOUT_S = 30;
/** The buffered samples of a stream are ignored once it has been silent for this long. */
const MAX_SILENCE_S = 5;

/** Buffers the last few seconds of each live stream, and checks their quality on request. It never affects stored data. */
export class SignalMonitor {
  private streams: readonly Stream[] = [];
  private buffers = new Map<number, { retentionS: number; lastChunkS: number; chunks: Chunk<NumericValues>[] }>();
  private readonly marks = new Map<string, Map<string, boolean>>();
  private lastCheckS = -Infinity;
  private kernels: KernelModule | undefined;

  setStreams(streams: readonly Stream[]): void {
    this.streams = streams.filter(({ rateHz }) => rateHz > 0);
    const isOnlyEeg = ({ channels }: Stream): boolean =>
      !channels.some(({ role }) => ['ecg', 'ppg', 'eda', 'respiration'].includes(role));
    this.buffers = new Map(
      this.streams.map((stream) => [
        stream.id,
        this.buffers.get(stream.id) ?? {
          retentionS: isOnlyEeg(stream) && stream.channels.length > 8 ? EEG_CHECK_S : BODY_CHECK_S,
          lastChunkS: 0,
          chunks: [],
        },
      ]),
    );
  }

  push(chunks: readonly StreamChunk[], nowS: number, isRecording: boolean): void {
    const shouldBuffer = !isRecording || nowS - this.lastCheckS < BUFFERING_TIMEOUT_S;
    for (const chunk of chunks) {
      const buffer = this.buffers.get(chunk.streamId);
      if (!buffer || !isNumeric(chunk)) continue;
      buffer.lastChunkS = nowS;
      if (shouldBuffer) buffer.chunks.push(chunk);
      else buffer.chunks.length = 0;
      while (buffer.chunks[1] && Math.abs(chunk.timesS.at(-1)! - buffer.chunks[1].timesS[0]!) > buffer.retentionS)
        buffer.chunks.shift();
    }
  }

  check(nowS: number): SignalCheck {
    this.lastCheckS = nowS;
    this.kernels ??= compileKernels();
    const { kernels } = this;
    return {
      eeg: this.streams.flatMap(
        (stream) =>
          checkEegStream(stream, this.getRecentChunks(stream, nowS), this.marks.get(getStreamTitle(stream))) ?? [],
      ),
      body: this.streams.flatMap((stream) => checkBodyStream(stream, this.getRecentChunks(stream, nowS), kernels)),
    };
  }

  markChannel(stream: string, label: string, isBad: boolean): void {
    this.marks.set(stream, (this.marks.get(stream) ?? new Map<string, boolean>()).set(label, isBad));
  }

  /** Clears the bad-channel marks, so that they do not carry over to the next participant. */
  clearMarks(): void {
    this.marks.clear();
  }

  /** Runs a check and returns the events to log at the start of a session. Its bad channels override later checks. */
  freezeCheck(timeS: number): RecordingEvent[] {
    const { eeg, body } = this.check(timeS);
    for (const { stream, electrodes } of eeg)
      for (const { label, isBad } of electrodes) this.markChannel(stream, label, isBad);
    const findings = body.map(({ title, level, finding }) => ({ title, level, finding }));
    return [
      ...eeg.map((check): RecordingEvent => ({
        type: 'badChannels',
        timeS,
        stream: check.stream,
        channels: getBadChannels(check),
      })),
      ...(findings.length > 0 ? [{ type: 'signalCheck' as const, timeS, findings }] : []),
    ];
  }

  private getRecentChunks({ id }: Stream, nowS: number): Chunk<NumericValues>[] {
    const buffer = this.buffers.get(id)!;
    return nowS - buffer.lastChunkS < MAX_SILENCE_S ? buffer.chunks : [];
  }
}
