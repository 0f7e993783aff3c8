import { rmSync } from 'node:fs';
import { Estimator } from '#core/estimation/estimator.ts';
import type { PhaseLabel } from '#core/protocol/labels.ts';
import { createSeededRandom } from '#core/base/random.ts';
import { createRegularTimes, type StreamInfo } from '#core/signal/stream.ts';
import { SampleScheduler } from '#core/simulation/sample-scheduler.ts';
import { SyntheticParticipant } from '#core/simulation/participant.ts';
import { computeMean } from '#core/base/statistics.ts';
import { E4_SAMPLED_SIGNALS } from '#core/codecs/e4.ts';
import { Study } from '#main/station/study/database/study.ts';
import { runCli } from '#test/support/cli.ts';
import { kernels, shippedModels, createSpan } from '#test/support/live-estimation.ts';
import { createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import { storeSession, createStreamInfo, type SampleSource } from '#test/support/stored-session.ts';
import { createMaxRow, createInfoRow, measureSeconds, type BenchmarkRow } from '../row.ts';

/** Tolerance for timing noise when checking linear scaling. */
const NOISE_TOLERANCE = 1.25;
const LOOP_S = 11;

/** Simulates stress responses independently of the labels, because overlapping classes are the slowest to fit. */
function createWristSources(seed: number): SampleSource[] {
  let nowS = 0;
  const person = new SyntheticParticipant(seed, () => nowS);
  const random = createSeededRandom(seed);
  return E4_SAMPLED_SIGNALS.map(({ stream: info }, index) => {
    const scheduler = new SampleScheduler(person, info, 0);
    const createChunk = (fromS: number, toS: number) => {
      nowS = fromS;
      if (index === 0 && fromS % 120 === 0) person.respondTo(random.nextUniform() < 0.4 ? 'stress' : 'rest');
      return scheduler.takeDueSamples(toS);
    };
    return { info, createChunk };
  });
}

/** Loops `LOOP_S` seconds of samples, because generating all of them would take minutes. */
function createEegSourceFactory(channelCount: number, rateHz: number): (seed: number) => SampleSource[] {
  const channels = Array.from({ length: channelCount }, (_, index): [string, string, 'eeg'] => [
    `E${index + 1}`,
    'µV',
    'eeg',
  ]);
  const info: StreamInfo = { ...createStreamInfo('Cap', rateHz, channels), site: 'head' };
  return (seed) => {
    const loop = new SyntheticParticipant(seed, () => 0).open(info)(LOOP_S * rateHz);
    const createChunk = (fromS: number, toS: number) => {
      const first = (fromS % LOOP_S) * rateHz;
      const rowCount = (toS - fromS) * rateHz;
      const values = loop.slice(first * channelCount, (first + rowCount) * channelCount);
      return { timesS: createRegularTimes(0, rateHz, fromS * rateHz, rowCount), values };
    };
    return [{ info, createChunk }];
  };
}

/** After its baseline, each session alternates between stress and rest every `phaseS`. */
function createStudy(
  participantCount: number,
  durationS: number,
  phaseS: number,
  createSources: (seed: number) => SampleSource[],
) {
  const study = new Study(createTemporaryDirectory());
  const events = Array.from({ length: durationS / phaseS }, (_, index) => {
    const label: PhaseLabel = index === 0 ? 'baseline' : index % 2 === 1 ? 'stress' : 'rest';
    return { type: 'segment', timeS: index * phaseS, endS: (index + 1) * phaseS, phase: `p${index}`, label } as const;
  });
  const files = Array.from({ length: participantCount }, (_, index) => {
    const sources = createSources(index + 1);
    const chunkS = sources.length > 1 ? 4 : 1;
    return storeSession(study, { participant: `P${index + 1}`, durationS, sources, events, chunkS }).file;
  });
  study.close();
  return { studyDirectory: study.directory, file: files[0]! };
}

const measureCommandS = (...args: string[]) => measureSeconds(() => runCli(...args));

const COMMANDS = {
  evaluate: (studyDirectory: string) => ['evaluate', '--study', studyDirectory],
  train: (studyDirectory: string) => ['train', '--study', studyDirectory, '--out', `${studyDirectory}/model.json`],
  beats: (_: string, file: string) => ['beats', file],
};

type Case = [name: string, create: () => ReturnType<typeof createStudy>];

/** The large case holds `factor` times as many samples, and may take `factor` times as long. */
async function compareSizes(commands: (keyof typeof COMMANDS)[], small: Case, large: Case, factor: number) {
  const timesS: number[][] = [];
  for (const [, create] of [small, large]) {
    const { studyDirectory, file } = create();
    const caseTimesS = [];
    for (const command of commands) caseTimesS.push(await measureCommandS(...COMMANDS[command](studyDirectory, file)));
    timesS.push(caseTimesS);
    rmSync(studyDirectory, { recursive: true });
  }
  return commands.flatMap((command, index) => [
    createInfoRow(`stresslab ${command}, ${small[0]}`, timesS[0]![index]!, 's'),
    createMaxRow(
      `stresslab ${command}, ${large[0]}`,
      timesS[1]![index]!,
      's',
      NOISE_TOLERANCE * factor * timesS[0]![index]!,
    ),
  ]);
}

/** Milliseconds that the live estimator, with every shipped model, spends on each second of the signals. */
function measureLiveMs(sources: SampleSource[], durationS: number, stepS: number): number[] {
  const estimator = new Estimator(shippedModels, kernels, 0);
  estimator.setStreams(sources.map(({ info }, id) => ({ ...info, id })));
  estimator.setSpans([createSpan('baseline', 0, Infinity)]);
  const spentMs = new Array<number>(durationS).fill(0);
  for (let fromS = 0; fromS < durationS; fromS += stepS) {
    const chunks = sources.map((source, streamId) => ({ streamId, ...source.createChunk(fromS, fromS + stepS) }));
    const startMs = performance.now();
    estimator.push(chunks, fromS + stepS);
    spentMs[Math.floor(fromS)]! += performance.now() - startMs;
  }
  return spentMs;
}

function measureLive(): BenchmarkRow[] {
  const unit = 'ms a second';
  const [smallMs, largeMs] = [createEegSourceFactory(128, 500), createEegSourceFactory(256, 2000)].map((create) =>
    computeMean(measureLiveMs(create(1), 300, 0.25).slice(150)),
  );
  const wristMs = measureLiveMs(createWristSources(1), 3 * 3600, 1);
  const earlyMs = computeMean(wristMs.slice(600, 1200));
  const lateMs = computeMean(wristMs.slice(-600));
  return [
    createInfoRow('Live estimates, 128 channels at 500 Hz', smallMs!, unit),
    createMaxRow('Live estimates, 256 channels at 2 kHz', largeMs!, unit, NOISE_TOLERANCE * 8 * smallMs!),
    createInfoRow('Live estimates from a wristband, after 10 minutes', earlyMs, unit),
    createMaxRow('Live estimates from a wristband, after 3 hours', lateMs, unit, 2 * earlyMs),
  ];
}

/** Whole commands on every core, with the default recipe, on synthetic people. */
export async function measure() {
  return [
    ...(await compareSizes(
      ['evaluate', 'train', 'beats'],
      ['2 h from each of 3 wristbands', () => createStudy(3, 2 * 3600, 600, createWristSources)],
      ['20 h from each of 3 wristbands', () => createStudy(3, 20 * 3600, 600, createWristSources)],
      10,
    )),
    ...(await compareSizes(
      ['evaluate', 'train'],
      ['30 wrist sessions of 12 minutes', () => createStudy(30, 720, 240, createWristSources)],
      ['300 wrist sessions of 12 minutes', () => createStudy(300, 720, 240, createWristSources)],
      10,
    )),
    ...(await compareSizes(
      ['evaluate'],
      [
        '3 sessions of 3 minutes, 128 channels at 500 Hz',
        () => createStudy(3, 180, 60, createEegSourceFactory(128, 500)),
      ],
      [
        '3 sessions of 3 minutes, 256 channels at 2 kHz',
        () => createStudy(3, 180, 60, createEegSourceFactory(256, 2000)),
      ],
      8,
    )),
    ...measureLive(),
  ];
}
