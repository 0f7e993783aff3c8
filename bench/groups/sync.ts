import {
  FIXED_DELAY_S,
  openXdfBytes,
  recordCounterSource,
  recordLslSource,
  computeMaxErrorS,
} from '#test/support/simulated-clocks.ts';
import { canCreateNetworkNamespaces, recordFromAnotherComputer } from '#test/support/two-computers.ts';
import { createMaxRow } from '../row.ts';

const SCENARIOS = [
  { driftPpm: 100, jumpS: -40_000, seed: 1 },
  { driftPpm: -100, jumpS: 3600, seed: 2 },
  { driftPpm: 100, jumpS: 1.5, seed: 3 },
].map((scenario) => ({ ...scenario, durationS: 7200, rateHz: 500 }));

/** The worst of all samples, each against its true time. The first two rows are simulated; the last uses real liblsl. */
export async function measure() {
  const lslS = SCENARIOS.map((scenario) => computeMaxErrorS(openXdfBytes(recordLslSource(scenario))));
  const wireS = SCENARIOS.map((scenario) =>
    computeMaxErrorS(openXdfBytes(recordCounterSource(scenario)), FIXED_DELAY_S),
  );
  const rows = [
    createMaxRow(
      'LSL source, two simulated hours, ±100 ppm, jitter, one reset: worst error',
      1000 * Math.max(...lslS),
      'ms',
      0.5,
    ),
    createMaxRow('Counted wire, the same, fixed delay aside: worst error', 1000 * Math.max(...wireS), 'ms', 1),
  ];
  if (!canCreateNetworkNamespaces()) return rows;
  const { maxErrorS } = await recordFromAnotherComputer(20);
  return [
    ...rows,
    createMaxRow(
      'LSL sender on another network with its clock a day ahead, 20 s: worst error',
      1000 * maxErrorS,
      'ms',
      0.5,
    ),
  ];
}
