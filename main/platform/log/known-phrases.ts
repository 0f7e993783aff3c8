/**
 * Phrases from runtime and library errors. The log records which of them occur in a message, never the message itself.
 */
const KNOWN_PHRASES = [
  // JavaScript engines
  'Cannot read properties of undefined',
  'Cannot read properties of null',
  'is not a function',
  'is not iterable',
  'is not valid JSON',
  'Maximum call stack size exceeded',
  'Array buffer allocation failed',
  'Invalid array length',
  'Invalid typed array length',
  'Invalid string length',
  'out of bounds',
  'outside the bounds',
  'detached ArrayBuffer',
  'ResizeObserver loop',
  // Native crashes
  'JavaScript heap out of memory',
  'Fatal process out of memory',
  'Fatal error in',
  'FATAL ERROR',
  'Check failed',
  'Assertion failed',
  'Segmentation fault',
  'Illegal instruction',
  'terminate called',
  'pure virtual method called',
  'std::bad_alloc',
  'std::system_error',
  'std::runtime_error',
  'double free',
  'invalid pointer',
  'corrupted',
  'stack smashing detected',
  'unrecognized flag',
  // Loading modules and libraries
  'Cannot find module',
  'Cannot find package',
  'Cannot find function',
  'NODE_MODULE_VERSION',
  'cannot open shared object file',
  'The specified module could not be found',
  'invalid ELF header',
  'wrong ELF class',
  'undefined symbol',
  'GLIBCXX_',
  'GLIBC_',
  // Serial ports, sockets and SQLite, where the error has no code
  'No such file or directory',
  'File not found',
  'Permission denied',
  'Access denied',
  'Cannot lock port',
  'Device or resource busy',
  'Input/output error',
  'Address already in use',
  'Too many open files',
  'No space left on device',
  'database is locked',
];

export function findKnownPhrases(text: string): string[] {
  return KNOWN_PHRASES.filter((phrase) => text.includes(phrase));
}
