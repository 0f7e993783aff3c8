export const parseHex = (text: string) => Buffer.from(text.replace(/\s/g, ''), 'hex');

/** The header of every RDA message. */
export const RDA_GUID = '8E45584396C9864CAF4A98BBF6C91450';
/** An RDA start message: Fp1 and Cz at 1000 Hz, with 0.1 µV per count. */
export const RDA_START = parseHex(
  `${RDA_GUID} 3B000000 01000000 02000000 0000000000408F40 9A9999999999B93F 9A9999999999B93F 46703100 437A00`,
);
