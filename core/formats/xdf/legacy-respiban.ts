import type { Channel, StreamInfo } from '#core/signal/stream.ts';
import { RESPIBAN_TRANSFERS, isPhysicalUnit } from '#core/codecs/plux.ts';
import { parseStreamXml } from './header.ts';

/** Later versions write another `conversion`. */
const LEGACY_CONVERSION = 'by OpenSignals';

/**
 * Versions 0.1.0 and 0.2.0 replaced the units of a converted OpenSignals LSL stream with those of the transfer
 * functions, such as V with %. The sender's own description is in the header.
 */
export function restoreLegacyRespibanUnits({ origin, channels, name }: StreamInfo): Channel[] {
  if (origin?.conversion !== LEGACY_CONVERSION || !origin.lsl_description) return channels;
  const senderChannels = parseStreamXml(origin.lsl_description, name).stream.channels;
  return channels.map((channel, index) => {
    const senderUnit = senderChannels[index]?.unit ?? '';
    // Any other stored unit was assigned by the operator.
    const wasReplaced = channel.unit === RESPIBAN_TRANSFERS[channel.role]?.unit;
    return wasReplaced && isPhysicalUnit(senderUnit) ? { ...channel, unit: senderUnit } : channel;
  });
}
