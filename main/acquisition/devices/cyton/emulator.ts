import { SampleScheduler } from '#core/simulation/sample-scheduler.ts';
import {
  CYTON_CHANNEL_KEYS,
  CYTON_G_PER_COUNT,
  CYTON_LEAD_OFF,
  CYTON_MICROVOLTS_PER_COUNT,
  CYTON_PACKET_RATE_HZ,
  encodeCyton,
} from '#core/codecs/cyton.ts';
import { getEmulatedKiloohms } from '#core/codecs/impedance.ts';
import type { EmulatorContext } from '#main/acquisition/device.ts';
import { serveSerial } from '#main/acquisition/transports/serial.ts';
import { createCytonStream } from './layout.ts';

const PACKETS_PER_ACCELERATION = 10;

export async function emulateCyton(context: EmulatorContext): Promise<{ path: string; hasDaisy: boolean }> {
  const { path, wire } = await serveSerial(context);
  const hasDaisy = context.variant === 'Daisy';
  const stream = { ...createCytonStream(hasDaisy), rateHz: CYTON_PACKET_RATE_HZ };
  const replies: Partial<Record<string, string>> = {
    v: `OpenBCI V3 8-16 channel\n${hasDaisy ? 'On Daisy ADS1299 Device ID: 0x3E\n' : ''}Firmware: v3.1.2\n$$$`,
    C: hasDaisy ? '16$$$' : 'no daisy to attach!8$$$',
    c: hasDaisy ? 'daisy removed$$$' : '',
    d: 'updating channel settings to default$$$',
  };
  let scheduler: SampleScheduler | undefined;
  let command = '';
  let sentPacketCount = 0;
  let leadOffChannel = -1;
  wire.on('data', (bytes: Buffer) => {
    for (const key of bytes.toString('latin1')) {
      command += key;
      if (command.startsWith('z') && key !== 'Z') continue;
      if (key === 'Z') leadOffChannel = command.includes('1', 2) ? CYTON_CHANNEL_KEYS.indexOf(command[1]!) : -1;
      else if (key === 'b') {
        scheduler = new SampleScheduler(context.source, stream, context.clock.nowS());
        sentPacketCount = 0;
      } else if (key === 's') scheduler = undefined;
      else if (!scheduler) wire.write(replies[key] ?? '');
      command = '';
    }
  });
  context.onTick(() => {
    if (!scheduler) return;
    const { timesS, values } = scheduler.takeDueSamples(context.clock.nowS());
    const channelCount = stream.channels.length;
    const { frequencyHz, nanoamperes, seriesKiloohms } = CYTON_LEAD_OFF;
    const packets = Array.from(timesS, (timeS, sample) => {
      const row = [...values.subarray(sample * channelCount, (sample + 1) * channelCount)];
      if (leadOffChannel >= 0)
        row[leadOffChannel]! +=
          nanoamperes *
          (getEmulatedKiloohms(leadOffChannel) + seriesKiloohms) *
          Math.sin(2 * Math.PI * frequencyHz * timeS);
      const firstChannel = hasDaisy && sentPacketCount % 2 === 0 ? 8 : 0;
      const packetIndex = sentPacketCount;
      sentPacketCount++;
      return encodeCyton({
        counts: row
          .slice(firstChannel, firstChannel + 8)
          .map((value) => Math.round(value / CYTON_MICROVOLTS_PER_COUNT)),
        acceleration:
          packetIndex % PACKETS_PER_ACCELERATION === 0 ? row.slice(-3).map((value) => value / CYTON_G_PER_COUNT) : [],
        sequence: packetIndex % 256,
      });
    });
    context.send(wire, Buffer.concat(packets));
  });
  return { path, hasDaisy };
}
