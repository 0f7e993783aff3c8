import type { StreamInfo } from '#core/signal/stream.ts';
import type { SessionOrigin } from '#core/session/session-record.ts';

/** What a recording states about its device. It identifies a product, never one unit. */
export interface Hardware {
  manufacturer?: string;
  model?: string;
  firmwareVersion?: string;
  referenceElectrode?: string;
}

/** By the name that a driver gives its device. */
const MANUFACTURERS = new Map([
  ['BioSemi', 'BioSemi'],
  ['BrainVision', 'Brain Products'],
  ['Cyton', 'OpenBCI'],
  ['E4', 'Empatica'],
  ['Net Amps', 'EGI'],
  ['RespiBAN', 'PLUX'],
]);

/** Reads a child of `<acquisition>`, where LSL's metadata convention describes the amplifier. */
function findAcquisitionField(descriptionXml: string | undefined, field: string): string | undefined {
  const acquisitionXml = /<acquisition>(.*?)<\/acquisition>/s.exec(descriptionXml ?? '')?.[1] ?? '';
  return new RegExp(`<${field}>([^<&]+)</${field}>`).exec(acquisitionXml)?.[1];
}

export function getHardware(
  { device, origin = {} }: StreamInfo,
  sessionOrigin: SessionOrigin,
  redact: (text: string) => string,
): Hardware {
  const sanitise = (value: string | undefined): string | undefined => redact(value ?? '').trim() || undefined;
  const descriptionXml = origin.lsl_description;
  // An import is named after its file format, so any BDF file is "BioSemi". A second device of a kind is numbered.
  const driverManufacturer = sessionOrigin === 'imported' ? undefined : MANUFACTURERS.get(device.replace(/ \d+$/, ''));
  return {
    manufacturer: sanitise(findAcquisitionField(descriptionXml, 'manufacturer') ?? driverManufacturer),
    model: sanitise(origin.model ?? findAcquisitionField(descriptionXml, 'model')),
    firmwareVersion: sanitise(origin.firmware),
    referenceElectrode: sanitise(origin.reference),
  };
}
