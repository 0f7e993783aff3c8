import { once } from 'node:events';
import { createServer, type AddressInfo, type Socket } from 'node:net';

export interface AmpServerOptions {
  model: string;
  packetFormat: 1 | 2;
  serial?: string;
}

/** Returns the ADC count of `channel` in a packet. Counts differ between packets and include both signs. */
export const getTestCount = (packetIndex: number, channel: number) => 4096 * (channel - 16) + 7 * packetIndex + 1;

/** Encodes the structs of the SDK's AS_Network_Types.h at 1000 Hz, independently of the product's encoder. */
function encodePacket(packetFormat: 1 | 2, packetIndex: number, netCode: number) {
  const packet = Buffer.alloc(packetFormat === 1 ? 1152 : 1264);
  if (packetFormat === 1) {
    packet.writeUInt16BE(0xffff, 24);
    packet.writeUInt8(netCode << 3, 26);
  } else {
    packet.writeUInt16LE(0xffff, 0);
    packet.writeBigUInt64LE(BigInt(packetIndex), 25);
    packet.writeBigUInt64LE(BigInt(1000 * packetIndex), 33);
    packet.writeUInt8(netCode, 41);
  }
  for (let channel = 0; channel < 256; channel++) {
    if (packetFormat === 1) packet.writeFloatBE(getTestCount(packetIndex, channel), 32 + 4 * channel);
    else packet.writeInt32LE(getTestCount(packetIndex, channel), 80 + 4 * channel);
  }
  return packet;
}

/** Starts a mock Amp Server on loopback, which sends packets only when `sendPackets` is called. */
export async function startAmpServer({ model, packetFormat, serial = 'A12345678' }: AmpServerOptions) {
  const details = `(serial_number ${serial}) (amp_type ${model}) (packet_format ${packetFormat}) (number_of_channels 256)`;
  const sockets = new Set<Socket>();
  let listener = Promise.withResolvers<Socket>();
  let packetIndex = 0;
  const server = createServer((socket) => {
    sockets.add(socket);
    socket.on('error', () => socket.destroy());
    socket.on('data', (command) => {
      if (command.includes('cmd_ListenToAmp')) listener.resolve(socket);
      else socket.write(`(sendCommand_return (status complete) (amp_details ${details}))\n`);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    settings: { host: '127.0.0.1', commandPort: port, dataPort: port, control: 'only join it' },
    /** Sends one block, with a packet for each net code. */
    async sendPackets(netCodes: number[]) {
      const payload = Buffer.concat(netCodes.map((netCode) => encodePacket(packetFormat, packetIndex++, netCode)));
      const header = Buffer.alloc(16);
      header.writeBigUInt64BE(BigInt(payload.length), 8);
      (await listener.promise).write(Buffer.concat([header, payload]));
    },
    async closeDataConnection() {
      const socket = await listener.promise;
      listener = Promise.withResolvers<Socket>();
      socket.end();
    },
    [Symbol.dispose]() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
