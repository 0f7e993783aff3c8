/** Defers expensive set-up until a test needs it, so that it runs once and after any skip condition. */
export function memoize<T extends object>(create: () => T) {
  let value: T | undefined;
  return () => {
    value ??= create();
    return value;
  };
}
