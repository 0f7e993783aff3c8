import { cpus, release, totalmem } from 'node:os';
import type { StationState } from '#core/api/index.ts';
import { readJson } from '#main/platform/files.ts';
import { readLog } from '#main/platform/log.ts';
import { paths } from '#main/platform/paths.ts';
import { getSqliteVersion } from '#main/station/study/database/study.ts';

const MAX_LOG_RECORD_COUNT = 5000;

/** Builds a support report from counts and fixed strings only, since a name, path or message might identify a person. */
export function collectDiagnostics(state: StationState): object {
  const { lsl, network, devices, streams, alarms, study, session } = state;
  return {
    stresslab: (readJson(paths.packageJson) as { version: string }).version,
    node: process.versions.node,
    electron: process.versions.electron,
    sqlite: getSqliteVersion(),
    liblsl: lsl?.available ? lsl.version : null,
    system: {
      platform: process.platform,
      release: release(),
      arch: process.arch,
      processor: cpus()[0]?.model,
      cores: cpus().length,
      memoryGb: Math.round(totalmem() / 1e9),
    },
    network: { labNetwork: network.labNetwork, peers: network.peers.length },
    devices: devices.map(({ state: health, source, streams: counts }) => ({
      health,
      source,
      streams: counts.map(({ id, recordedSamples, lostSamples }) => {
        const { rateHz, format, channels = [] } = streams.find((stream) => stream.id === id) ?? {};
        return {
          rateHz,
          format,
          channels: channels.length,
          roles: [...new Set(channels.map(({ role }) => role))],
          recordedSamples,
          lostSamples,
        };
      }),
    })),
    alarms: Object.keys(alarms),
    sessions: study?.sessions.length ?? null,
    isRecording: session !== null,
    log: readLog(MAX_LOG_RECORD_COUNT),
  };
}
