// Reduces errors and process output to fields that cannot contain participant data. No message text is copied.
import { constants } from 'node:os';
import { serializeError, type SerializedError } from '#core/base/serialized-error.ts';
import { findKnownPhrases } from './known-phrases.ts';
import { resolveFrames } from './stack.ts';

const ERROR_NAMES = [
  'Error',
  'AggregateError',
  'RangeError',
  'ReferenceError',
  'SuppressedError',
  'SyntaxError',
  'TypeError',
  'URIError',
  'CompileError',
  'RuntimeError',
  'AbortError',
  'DataCloneError',
  'InvalidStateError',
  'NotAllowedError',
  'NotSupportedError',
  'SecurityError',
  'TimeoutError',
  'UserError',
  'SqliteError',
  'YAMLParseError',
  'ZodError',
];
const SYSTEM_CODES = [...Object.keys(constants.errno), 'ENOTFOUND', 'EAI_AGAIN', 'EOF', 'UNKNOWN', 'MODULE_NOT_FOUND'];
const LIBRARY_CODE = /^(?:ERR|SQLITE|CSV|WS_ERR|Z)_[A-Z_]+$/;
/** A line of Node's native stack trace whose symbol is in the namespace of the runtime or of liblsl. */
const NATIVE_FRAME = /^ ?\d+: (?:0x)?[\da-f]+ ((?:node|v8|lsl|asio|Napi|std)(?:::~?\w+)+)/gim;
const MAX_NATIVE_FRAME_COUNT = 20;

export interface RedactedError {
  name: string;
  code?: string;
  syscall?: string;
  phrases?: string[];
  /** The statement that threw, which shows the message's template without its values. */
  source?: string;
  stack: string[];
}

export interface RedactedOutput {
  lineCount: number;
  phrases: string[];
  nativeStack: string[];
  stack: string[];
}

function redactCause({ name, message = '', stack = '', code = '', syscall = '' }: SerializedError): RedactedError {
  const frames = resolveFrames(stack.replace(`: ${message}`, ''));
  const phrases = findKnownPhrases(message);
  return {
    name: ERROR_NAMES.find((known) => known === name) ?? 'unknown',
    code: SYSTEM_CODES.includes(code) || LIBRARY_CODE.test(code) ? code : undefined,
    // Node appends the program's path to `spawn`.
    syscall: /^[a-z]+(?:Sync)?(?= |$)/.exec(syscall)?.[0],
    phrases: phrases.length > 0 ? phrases : undefined,
    source: frames.find(({ source }) => source)?.source,
    stack: frames.map(({ location }) => location),
  };
}

/** Returns `error` and its causes, outermost first. */
export function redactError(error: unknown): RedactedError[] {
  return serializeError(error).map(redactCause);
}

export function redactOutput(text: string): RedactedOutput {
  const tokens = new Set(text.match(/\b[A-Z_]{4,}\b/g));
  return {
    lineCount: text.trimEnd().split('\n').length,
    phrases: [...findKnownPhrases(text), ...SYSTEM_CODES.filter((code) => tokens.has(code))],
    nativeStack: Array.from(text.matchAll(NATIVE_FRAME), (match) => match[1]!).slice(0, MAX_NATIVE_FRAME_COUNT),
    stack: resolveFrames(text).map(({ location }) => location),
  };
}
