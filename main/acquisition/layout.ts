import { isDeepStrictEqual } from 'node:util';
import type { StreamInfo } from '#core/signal/stream.ts';

const getLayout = ({ device, name, rateHz, format, channels }: StreamInfo): unknown => [
  device,
  name,
  rateHz,
  format,
  channels,
];

/** Whether one stream can continue the other after a reconnection or a restart. */
export function isSameLayout(left: StreamInfo, right: StreamInfo): boolean {
  return isDeepStrictEqual(getLayout(left), getLayout(right));
}
