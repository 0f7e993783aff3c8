import { z } from 'zod';
import { CorruptStreamError } from './framing.ts';

const MAX_MESSAGE_LENGTH = 16e6;

/** The header format is undocumented. These fields of the OpenSignals file header are used if present. */
const headerSchema = z.object({
  sensor: z.array(z.string()).optional(),
  resolution: z.array(z.number().min(1).max(32)).optional(),
  'sampling rate': z.number().min(1).max(1e5).optional(),
  convertedValues: z.number().optional(),
});
export type OpenSignalsHeader = z.infer<typeof headerSchema>;

/** One device's part of a message. A row holds the counter, the digital input and then the sensor values. */
export interface OpenSignalsPart {
  address: string;
  header?: OpenSignalsHeader;
  rows?: number[][];
}

const messageSchema = z.object({ returnData: z.record(z.string(), z.unknown()).catch({}) });
const rowsSchema = z.array(z.array(z.number()).min(3));

function parseMessage(text: string): OpenSignalsPart[] {
  try {
    return Object.entries(messageSchema.parse(JSON.parse(text)).returnData).flatMap(
      ([address, content]): OpenSignalsPart[] => {
        if (Array.isArray(content)) return [{ address, rows: rowsSchema.parse(content) }];
        const header = headerSchema.safeParse(content).data;
        return header ? [{ address, header }] : [];
      },
    );
  } catch (error) {
    throw new CorruptStreamError(`an invalid JSON message of ${text.length} characters`, { cause: error });
  }
}

/** Decodes the stream of the OpenSignals TCP/IP module: concatenated JSON messages without delimiters. */
export class OpenSignalsDecoder {
  private pending = '';
  private depth = 0;
  private isInString = false;
  private isEscaped = false;

  push(text: string): OpenSignalsPart[] {
    const parts: OpenSignalsPart[] = [];
    let start = 0;
    for (let index = 0; index < text.length; index++) {
      const character = text[index];
      if (this.isEscaped) this.isEscaped = false;
      else if (this.isInString) {
        this.isEscaped = character === '\\';
        this.isInString = character !== '"';
      } else if (character === '"') this.isInString = true;
      else if (character === '{') this.depth++;
      else if (character === '}') {
        this.depth--;
        if (this.depth > 0) continue;
        parts.push(...parseMessage(this.pending + text.slice(start, index + 1)));
        this.pending = '';
        start = index + 1;
      }
    }
    this.pending += text.slice(start);
    if (this.pending.length > MAX_MESSAGE_LENGTH)
      throw new CorruptStreamError(`an unterminated message of over ${MAX_MESSAGE_LENGTH} characters`);
    return parts;
  }
}
