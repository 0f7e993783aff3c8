import { z } from 'zod';
import { MAX_CAUSE_DEPTH, MAX_ERROR_TEXT_LENGTH, type SerializedError } from '#core/base/serialized-error.ts';

const errorText = z.string().max(MAX_ERROR_TEXT_LENGTH).optional();

/** A screen's error and its causes, outermost first. `code` and `syscall` exist only in Node, so they are not accepted. */
export const screenErrorSchema: z.ZodType<SerializedError[], SerializedError[]> = z
  .array(z.object({ name: errorText, message: errorText, stack: errorText }))
  .max(MAX_CAUSE_DEPTH);
