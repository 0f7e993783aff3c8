import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import type { DriverContext, EmulatorContext } from '#main/acquisition/device.ts';

const CONNECT_TIMEOUT_MS = 3000;
const LOOPBACK = '127.0.0.1';

export interface TcpAddress {
  host: string;
  port: number;
}

export const createPortField = (defaultPort: number, title = 'Port'): z.ZodDefault<z.ZodInt> =>
  z.int().min(1).max(65535).default(defaultPort).meta({ title });

export function createTcpAddressFields(defaultPort: number): {
  host: z.ZodDefault<z.ZodString>;
  port: z.ZodDefault<z.ZodInt>;
} {
  return {
    host: z
      .string()
      .min(1)
      .default(LOOPBACK)
      .meta({ title: 'Computer', description: `${LOOPBACK} is this computer.` }),
    port: createPortField(defaultPort),
  };
}

export async function connectTcp(host: string, port: number, context: DriverContext): Promise<Socket> {
  const socket = connect({ host, port, noDelay: true });
  context.onClose(() => socket.destroy());
  socket
    .on('error', (error) => context.fail(error))
    .on('close', () => context.fail(new Error(`the connection to ${host}:${port} was closed`)));
  await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) }).catch((error: unknown) => {
    throw new Error(`nothing answers at ${host}:${port}`, { cause: error });
  });
  return socket;
}

/** Starts an emulator's TCP server on a free loopback port. */
export async function serveTcp(context: EmulatorContext, onClient: (socket: Socket) => void): Promise<TcpAddress> {
  const sockets = new Set<Socket>();
  let isPlugged = true;
  const server = createServer({ noDelay: true }, (socket) => {
    socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
    sockets.add(socket);
    if (isPlugged) onClient(socket);
    else socket.destroy();
  });
  const dropClients = (): void => sockets.forEach((socket) => socket.destroy());
  context.onPlugged((plugged) => {
    isPlugged = plugged;
    dropClients();
  });
  context.onClose(() => server.close());
  context.onClose(dropClients);
  await once(server.listen(0, LOOPBACK), 'listening');
  return { host: LOOPBACK, port: (server.address() as AddressInfo).port };
}

/** Calls `read` with each line that an emulator's client sends. */
export function onLines(socket: Socket, read: (line: string) => unknown): void {
  createInterface(socket)
    .on('error', () => undefined)
    .on('line', read);
}
