import { SampleScheduler } from '#core/simulation/sample-scheduler.ts';
import { BITALINO_COMMANDS, BITALINO_RATE_COMMANDS, encodeFrame } from '#core/codecs/bitalino.ts';
import type { EmulatorContext } from '#main/acquisition/device.ts';
import { serveSerial } from '#main/acquisition/transports/serial.ts';
import { DEFAULT_SETTINGS, createBitalinoLayout } from './layout.ts';

/** Emulates a board with the default sensors on its first three ports. The other ports read zero. */
export async function emulateBitalino(context: EmulatorContext): Promise<{ path: string }> {
  const { path, wire } = await serveSerial(context);
  const { stream, transfers } = createBitalinoLayout(DEFAULT_SETTINGS);
  let rateHz = 1000;
  let acquisition: { scheduler: SampleScheduler; ports: number[]; sentFrameCount: number } | undefined;

  wire.on('data', (bytes: Buffer) => {
    for (const byte of bytes) {
      if (byte === BITALINO_COMMANDS.stop || byte === 0) acquisition = undefined;
      else if (acquisition) continue;
      else if (byte === BITALINO_COMMANDS.version) wire.write('BITalino_v5.2\n');
      else if ((byte & 3) === 1 && byte > 1) {
        const ports = [0, 1, 2, 3, 4, 5].filter((port) => byte & (4 << port));
        acquisition = {
          scheduler: new SampleScheduler(context.source, { ...stream, rateHz }, context.clock.nowS()),
          ports,
          sentFrameCount: 0,
        };
      } else rateHz = [...BITALINO_RATE_COMMANDS].find(([, command]) => command === byte)?.[0] ?? rateHz;
    }
  });
  context.onTick(() => {
    const board = acquisition;
    if (!board) return;
    const { timesS, values } = board.scheduler.takeDueSamples(context.clock.nowS());
    const frames = Array.from(timesS, (_, sample) => {
      const counts = board.ports.map(
        (port) => transfers[port]?.toCount(values[sample * stream.channels.length + port]!) ?? 0,
      );
      const sequence = board.sentFrameCount % 16;
      board.sentFrameCount++;
      return encodeFrame({ sequence, digital: 0, counts: counts.map((count) => Math.min(1023, Math.max(0, count))) });
    });
    context.send(wire, Buffer.concat(frames));
  });
  return { path };
}
