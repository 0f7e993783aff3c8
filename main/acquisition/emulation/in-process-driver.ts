import { SampleScheduler } from '#core/simulation/sample-scheduler.ts';
import type { SignalSource } from '#core/simulation/source.ts';
import type { Device } from '#main/acquisition/device.ts';
import type { Driver } from '#main/acquisition/device-connection.ts';

/** Generates a device's default streams without a transport, for rehearsals faster than real time or without liblsl. */
export function createInProcessDriver({ defaultStreams }: Device, source: SignalSource): Driver {
  return {
    suggestedAction: 'Start the rehearsal again.',
    reconnectsAutomatically: true,
    connect(context) {
      for (const stream of defaultStreams) {
        const sink = context.declare(stream);
        const scheduler = new SampleScheduler(source, stream, context.clock.nowS());
        sink.pushClockOffset({ sourceTimeS: context.clock.nowS(), offsetS: 0 });
        context.onTick(() => sink.pushSamples(scheduler.takeDueSamples(context.clock.nowS())));
      }
      return Promise.resolve();
    },
  };
}
