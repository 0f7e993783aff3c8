import { Command, InvalidArgumentError, Option } from 'commander';
import { resolve } from 'node:path';
import type { TrainingCatalogue, TrainingInput, TrainingRequest } from '#core/api/training.ts';
import type { Evaluation, Shard } from '#core/training/report.ts';
import type { ModelNotes, ShardNumber } from '#main/ipc/contracts/training-jobs.ts';
import type { TrainingService } from '#main/station/training/training-service.ts';
import {
  defineCommand,
  getStudyDirectory,
  parseWholeNumber,
  withStation,
  type CommonOptions,
} from '#main/cli/command.ts';
import { describeEvaluation } from '#main/cli/describe-evaluation.ts';

interface TrainingOptions extends TrainingInput {
  model?: string[];
  with?: string[];
}

const parseList = (text: string, previousItems: string[] = []): string[] => [
  ...previousItems,
  ...text.split(',').map((item) => item.trim()),
];

function parseShard(text: string): ShardNumber {
  const [, index, count] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.map(Number) ?? [];
  if (index && count && index <= count) return { index: index - 1, count };
  throw new InvalidArgumentError('Give it as i/n, with i from 1 to n, such as 2/8.');
}

function addTrainingOptions(command: Command): Command {
  return command
    .option('--recipe <id>', 'from "stresslab recipes"; by default the one for the study\'s signals')
    .option('--with <options>', "the recipe's options, such as wrist,three-classes", parseList)
    .option('--model <ids>', 'the recipe\'s models, "all" of them, or any classifiers; by default its first', parseList)
    .option('--against-control', 'take the control condition as the calm class')
    .option('--onnx <file>', "your own model, which reads the recipe's features")
    .addOption(new Option('--onnx-output <kind>', 'what that model gives').choices(['probabilities', 'log-odds']))
    .option('--seed <n>', 'for everything that is drawn at random', parseWholeNumber, 1)
    .option('--threads <n>', 'how many cores to use (default: all, up to 8)', parseWholeNumber)
    .option('--include-simulated', 'take simulated and replayed sessions too');
}

async function withTrainingService<T>(
  options: TrainingOptions & CommonOptions,
  task: (training: TrainingService, request: TrainingRequest) => Promise<T>,
): Promise<T> {
  const { trainingRequestSchema } = await import('#core/api/training.ts');
  const { parseInput } = await import('#core/base/errors.ts');
  const request = parseInput(
    trainingRequestSchema,
    { ...options, models: options.model, options: options.with },
    'The options',
  );
  return withStation(request.table ? options.study : getStudyDirectory(options), (station) =>
    task(station.training, request),
  );
}

async function mergeShardFiles(files: string[]): Promise<Evaluation> {
  const { readJson } = await import('#main/platform/files.ts');
  const { mergeShards } = await import('#core/training/report.ts');
  return mergeShards(
    files.map((file) => {
      const shard = readJson(file) as Partial<Shard> | null;
      if (shard?.format === 'stresslab-shard') return shard as Shard;
      throw new Error(`${file} is not the output of "stresslab evaluate --shard".`);
    }),
  );
}

const evaluateCommand = defineCommand<TrainingOptions & { shard?: ShardNumber; merge?: string[] }, Evaluation | Shard>(
  addTrainingOptions(new Command('evaluate').description('score models, leaving one participant out at a time'))
    .option('--table <csv>', 'take a table of features, with label and participant columns, in place of the study')
    .option('--test-study <dir>', 'train on the whole study, and test on this one')
    .addOption(
      new Option(
        '--split <kind>',
        'leave out one participant, folds of them, or stretches of time within each',
      ).choices(['participant', 'groups', 'personal']),
    )
    .option('--folds <n>', 'for the splits "groups" and "personal" (default: 5)', parseWholeNumber)
    .option('--leaky', 'also score a shuffled split, as several papers do')
    .option('--details', 'also weigh the features, and vary the number of participants and features')
    .option('--shuffle-labels', 'a check for leaks: every score should fall to chance')
    .option('--shard <i/n>', 'do one share of the folds, and print it for --merge', parseShard)
    .option('--merge <files...>', 'report on the saved output of every shard'),
  ({ shard, merge: files, ...options }) =>
    files
      ? mergeShardFiles(files)
      : withTrainingService<Evaluation | Shard>(options, (training, request) =>
          shard ? training.evaluateShard(request, shard) : training.evaluate(request),
        ),
  (result) => ('format' in result ? JSON.stringify(result) : describeEvaluation(result)),
);

const trainCommand = defineCommand<
  TrainingOptions & Partial<ModelNotes> & { out: string },
  Evaluation & { file: string }
>(
  addTrainingOptions(
    new Command('train').description('train a model on the whole study, with its score on unseen people on its card'),
  )
    .requiredOption('--out <file>', 'the model file to write; one in STUDY/models runs in the next session')
    .option('--title <text>', 'for the card: what the console calls the model')
    .option('--learns <text>', 'for the card: what the labels contrast')
    .option('--data <text>', 'for the card: where the recordings came from'),
  (options) =>
    withTrainingService(options, async (training, request) => {
      const file = resolve(options.out);
      return { file, ...(await training.trainModel(request, options, file)) };
    }),
  (result) => `${describeEvaluation(result)}\nSaved ${result.file}`,
);

async function loadCatalogue({ study }: CommonOptions): Promise<TrainingCatalogue> {
  const { loadTrainingCatalogue } = await import('#main/station/training/recipes.ts');
  const catalogue = await loadTrainingCatalogue(study);
  for (const message of catalogue.faults) console.error(message);
  return catalogue;
}

const recipesCommand = defineCommand(
  new Command('recipes').description('list the recipes, with their options and models'),
  async (options: CommonOptions) => (await loadCatalogue(options)).recipes,
  (recipes) =>
    recipes
      .flatMap(({ id, summary, choices, models }) => [
        `${id}: ${summary}`,
        ...Object.entries({ ...choices, models }).map(([name, options]) => `  ${name}: ${options.join(', ')}`),
      ])
      .join('\n'),
);

const classifiersCommand = defineCommand(
  new Command('classifiers').description('list the classifiers'),
  async (options: CommonOptions) => (await loadCatalogue(options)).classifiers,
  (classifiers) => classifiers.map(({ id, name }) => `${id.padEnd(20)} ${name}`).join('\n'),
);

export const trainingCommands = [evaluateCommand, trainCommand, recipesCommand, classifiersCommand];
