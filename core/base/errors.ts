import type { z } from 'zod';

/** An error that the operator can act on. Its message gives the cause, the state of the data and a suggested action. */
export class UserError extends Error {
  override readonly name = 'UserError';
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Validates external input. The error names `subject`, the input's origin, and the first invalid field. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown, subject: string): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  const location = path.length > 0 ? `${subject}, ${path.join('.')}` : subject;
  throw new UserError(`${location}: ${message}`, { cause: result.error });
}

/** Returns the registry entry with `id`, or throws an error that lists the valid IDs. */
export function findById<T extends { id: string }>(registry: readonly T[], id: string, kind: string): T {
  const entry = registry.find((candidate) => candidate.id === id);
  if (entry) return entry;
  throw new UserError(
    `There is no ${kind} "${id}". Choose one of: ${registry.map((candidate) => candidate.id).join(', ')}.`,
  );
}
