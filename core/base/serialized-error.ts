export const MAX_CAUSE_DEPTH = 8;
export const MAX_ERROR_TEXT_LENGTH = 8000;

const PROPERTIES = ['name', 'message', 'stack', 'code', 'syscall'] as const;

/** One error as plain data. It may quote participant data. Structured cloning would drop `code` and `syscall`. */
export type SerializedError = Partial<Record<(typeof PROPERTIES)[number], string>>;

/** Returns `error` and its causes, outermost first. */
export function serializeError(error: unknown): SerializedError[] {
  const chain: SerializedError[] = [];
  let current = error;
  while (current !== undefined && chain.length < MAX_CAUSE_DEPTH) {
    const source = (typeof current === 'string' ? { message: current } : Object(current)) as Record<string, unknown>;
    const serialized: SerializedError = {};
    for (const property of PROPERTIES) {
      const value = source[property];
      // The frames are at the end of a stack.
      if (typeof value === 'string') serialized[property] = value.slice(-MAX_ERROR_TEXT_LENGTH);
    }
    chain.push(serialized);
    current = source.cause;
  }
  return chain;
}

/** Rebuilds the chain that `serializeError` returned, with the stacks of the process that threw it. */
export function deserializeError(chain: readonly SerializedError[]): Error | undefined {
  return chain.reduceRight<Error | undefined>(
    (cause, serialized) => Object.assign(new Error('', { cause }), { stack: '' }, serialized),
    undefined,
  );
}
