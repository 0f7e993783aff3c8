declare const programText: unique symbol;

/** A string defined by the program, as opposed to input from a user, a file or a device. */
export type ProgramText = string & { readonly [programText]: true };

/** Allows a string without a literal type to be logged. `text` must come from the program or its runtime. */
export function markProgramText(text: string): ProgramText {
  return text as ProgramText;
}

/** Resolves to `never` for `string` and for template types such as `P${string}`, whose values are not known in advance. */
export type Literal<Text extends string> = Text extends ProgramText
  ? Text
  : // eslint-disable-next-line @typescript-eslint/no-generated-empty-object-type -- only an index signature accepts it
    Record<never, never> extends Record<Text, true>
    ? never
    : Text;

type SafeValue<Value> = 0 extends 1 & Value
  ? never
  : Value extends string
    ? Literal<Value>
    : Value extends number | boolean | null | undefined
      ? Value
      : never;

/** `error` and `stderr` take anything, since they are redacted. Every other field is a number, a boolean or a literal. */
export type SafeFields<Fields> = {
  [Key in keyof Fields]: Key extends 'error'
    ? unknown
    : Key extends 'stderr'
      ? string
      : string extends Key
        ? never
        : SafeValue<Fields[Key]>;
};

type AssertNever<Value extends never> = Value;
/** Fails the type check if `SafeValue` ever admits one of these types. */
export type RejectedValues = [
  AssertNever<SafeValue<string>>,
  AssertNever<SafeValue<`P${string}`>>,
  AssertNever<SafeValue<string[]>>,
];
