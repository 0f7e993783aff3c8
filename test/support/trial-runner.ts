import { completeTrial, type Trial, type TrialTask } from '#core/tasks/trial.ts';

/** Runs `task` for `durationS`. `respond` returns each response and its time, independently of the product's simulation. */
export function runTrials<Settings>(
  task: TrialTask<Settings>,
  settings: Settings,
  seed: number,
  durationS: number,
  respond: (plan: Pick<Trial, 'expected' | 'detail'>) => [string, number],
  earlier: Trial[] = [],
) {
  const trials: Trial[] = [];
  let onsetS = 0;
  for (;;) {
    const plan = task.planNextTrial(settings, { seed, trials, earlier });
    if (!plan) break;
    const [response, responseTimeS] = respond(plan);
    const trial = completeTrial(plan, { index: trials.length, onsetS, response, responseTimeS, droppedFrames: 0 });
    onsetS += trial.responseTimeS ?? plan.limitS!;
    if (onsetS > durationS) break;
    onsetS += task.getPauseAfterS(settings, trial);
    trials.push(trial);
  }
  return trials;
}
