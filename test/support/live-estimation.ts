import type { Estimate } from '#core/estimation/estimate.ts';
import { Estimator } from '#core/estimation/estimator.ts';
import { isUnavailable, type FeatureSet } from '#core/features/feature-set.ts';
import { readWindows, type Playback } from '#core/features/offline.ts';
import { createLabelledWindows } from '#core/features/windows.ts';
import { decodeModel, type Model } from '#core/training/model-file.ts';
import { findSpanAt, type Label, type Span } from '#core/protocol/labels.ts';
import { SITES } from '#core/signal/eeg/montage.ts';
import type { Stream, StreamChunk } from '#core/signal/stream.ts';
import { SampleScheduler } from '#core/simulation/sample-scheduler.ts';
import { SyntheticParticipant } from '#core/simulation/participant.ts';
import { computeMean } from '#core/base/statistics.ts';
import { readJson } from '#main/platform/files.ts';
import { compileKernels } from '#main/platform/kernels.ts';
import { listModels } from '#main/station/study/model-files.ts';

export const kernels = compileKernels();
export const shippedModels = listModels().models.map(({ file }) => decodeModel(readJson(file), file));
export const getModelsById = (...ids: string[]) => shippedModels.filter(({ id }) => ids.includes(id));

export const EEG_STREAM: Stream = {
  ...{ id: 0, device: 'EEG', name: 'EEG', rateHz: 250, format: 'float32', site: 'head', jitterS: 0 },
  channels: SITES.map((label) => ({ label, unit: 'µV', role: 'eeg' })),
};

export const createSpan = (label: Label, startS: number, endS: number): Span => ({
  startS,
  endS,
  phase: label,
  label,
  attempt: 1,
});

/** Simulates `streams` with the synthetic participant, and returns one chunk per stream for each second. */
export function simulateChunks(streams: readonly Stream[], spans: readonly Span[], seed = 1): StreamChunk[][] {
  let nowS = 0;
  const participant = new SyntheticParticipant(seed, () => nowS);
  const schedulers = streams.map((stream) => new SampleScheduler(participant, stream, 0));
  return Array.from({ length: spans.at(-1)!.endS }, () => {
    const label = findSpanAt(spans, nowS)?.label ?? 'none';
    nowS++;
    participant.respondTo(label);
    return schedulers.map((scheduler, index) => ({ streamId: streams[index]!.id, ...scheduler.takeDueSamples(nowS) }));
  });
}

export function computeFeatureWindows(featureSet: FeatureSet, playback: Playback) {
  const preprocessor = featureSet.createPreprocessor(playback.streams, kernels);
  if (isUnavailable(preprocessor)) throw new Error(preprocessor.withheld);
  return [
    ...readWindows(featureSet, preprocessor, createLabelledWindows(featureSet, playback.spans), playback, kernels),
  ];
}

export interface LiveRun {
  streams: readonly Stream[];
  spans: readonly Span[];
  chunksBySecond: StreamChunk[][];
  refits?: { timeS: number; device: string }[];
}

/** Runs the estimator second by second, passing only the spans and refits known at that time. */
export function estimateLive(
  models: readonly Model[],
  { streams, spans, chunksBySecond, refits = [] }: LiveRun,
): Estimate[] {
  const estimator = new Estimator(models, kernels, 0);
  estimator.setStreams(streams);
  return chunksBySecond.flatMap((chunks, second) => {
    const nowS = second + 1;
    estimator.setSpans(
      spans
        .filter(({ startS }) => startS <= nowS)
        .map((item) => (item.endS > nowS ? { ...item, endS: Infinity } : item)),
      refits.filter(({ timeS }) => timeS < nowS),
    );
    return estimator.push(chunks, nowS);
  });
}

export const filterEstimates = (estimates: Estimate[], model: string, startS: number, endS: number) =>
  estimates.filter((item) => item.model === model && item.timeS > startS && item.timeS <= endS);

export const getProbabilities = (estimates: Estimate[]) =>
  estimates.flatMap((item) => (item.state === 'estimated' ? item.probability : []));

export const computeMeanProbability = (...range: Parameters<typeof filterEstimates>) =>
  computeMean(getProbabilities(filterEstimates(...range)));
