import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { XdfReader, type XdfStream } from '#core/formats/xdf/reader.ts';
import { createFileSource } from '#main/platform/files.ts';
import { startStation } from './cli.ts';
import { connectClient } from './client.ts';
import { createTemporaryDirectory } from './temporary-directories.ts';

/** Starts a station with an empty study, and connects an operator client. */
export async function startDeviceStation(env: NodeJS.ProcessEnv = {}) {
  const studyDirectory = createTemporaryDirectory();
  const station = await startStation(['--study', studyDirectory], env);
  const { state, call } = await connectClient(station.url);
  const waitUntilLive = () =>
    vi.waitFor(() => expect(state.devices.filter((device) => device.state !== 'live')).toEqual([]), 30_000);
  /** Records a free session until `during` resolves. */
  async function record(during: () => Promise<unknown> = () => sleep(1000)) {
    await waitUntilLive();
    await call('session.start', {
      participant: 'P1',
      protocol: 'free',
      override: { by: 'test', reason: 'The test injects device errors.' },
    });
    const { startS, visit, run } = state.session!.summary;
    await during();
    await call('session.act', { action: { type: 'advance' }, timeS: await call('clock.now', {}), entry: 1 });
    await vi.waitUntil(() => state.savedSession, 30_000);
    const reader = new XdfReader(createFileSource(`${studyDirectory}/recordings/P1/visit-${visit}/run-${run}.xdf`));
    const readSamples = (stream: XdfStream) => {
      const chunks = [...reader.readChunks([stream])];
      return {
        timesS: chunks.flatMap((chunk) => [...chunk.timesS]),
        column: (channel: number) =>
          chunks.flatMap(({ timesS, values }) =>
            Array.from(timesS, (_, sample) => values[sample * stream.channels.length + channel]!),
          ),
      };
    };
    const events = readSamples(reader.streams[0]!)
      .column(0)
      .map((text) => JSON.parse(String(text)));
    return { startS, streams: reader.streams, readSamples, events };
  }
  return { state, call, waitUntilLive, record, [Symbol.asyncDispose]: () => station.stop() };
}
