import { once } from 'node:events';
import { WebSocket } from 'ws';
import {
  applyMessage,
  type CallInput,
  type CallName,
  type CallResult,
  type StationMessage,
  type StationState,
} from '#core/api/index.ts';

/** Connects to the station's WebSocket API without a browser. */
export async function connectClient(address: string) {
  const socket = new WebSocket(`${address}socket`);
  const state = {} as StationState;
  const messages: StationMessage[] = [];
  const counts = { frames: 0, calls: 0 };
  socket.on('message', (data: Buffer, isBinary) => {
    counts.frames += Number(isBinary);
    if (isBinary) return;
    const message: StationMessage = JSON.parse(data.toString());
    messages.push(message);
    applyMessage(state, message);
    if (message.type === 'reply') socket.emit(`reply ${message.id}`, message);
  });
  await once(socket, 'open');
  // Tests may kill the station, which resets the connection.
  socket.on('error', () => undefined);
  async function call<Name extends CallName>(name: Name, input: CallInput<Name>): Promise<CallResult<Name>> {
    counts.calls++;
    const id = counts.calls;
    socket.send(JSON.stringify({ id, name, input }));
    const [{ result, error }] = await once(socket, `reply ${id}`);
    if (error !== undefined) throw new Error(error);
    return result;
  }
  await call('clock.now', {});
  return { socket, state, messages, counts, call };
}
