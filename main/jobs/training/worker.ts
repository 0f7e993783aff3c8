import { startLog } from '#main/platform/log.ts';
import { runTrainingJob } from './experiment.ts';
import { runPoolWorker } from './worker-pool.ts';

startLog('learning');
await runPoolWorker(runTrainingJob);
