// A stack trace can contain user input, so it is used only to select positions in the program's files. The logged text
// is read from those files.
import { readFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { paths } from '#main/platform/paths.ts';

const MAX_FRAME_COUNT = 12;
const MAX_CACHE_SIZE = 500;
const MAX_LINE_LENGTH = 1000;
const MAX_SOURCE_LENGTH = 300;
const SOURCE_CONTEXT_LENGTH = 60;
/** V8 writes `at name (url:1:2)` or `at url:1:2`. Other browsers write `name@url:1:2`. */
const FRAME = /^(?:\s+at (?:async )?(?:(.+?) \()?|([^\s@]*)@)(.+):(\d{1,7}):(\d{1,7})\)?$/;
const PROGRAM_FILE = /^(?:out|node_modules)\/.+\.[cm]?js$/;
const SCREEN_ASSET = /^https?:\/\/.+\/assets\/([\w.-]+\.js)$/;

export interface Frame {
  /** Such as `readJson out/main/chunks/files.js:12:9`. */
  location: string;
  /** The program's text at that position. */
  source?: string;
}

const root = dirname(paths.packageJson);
const EXTERNAL_FRAME: Frame = { location: 'external' };
const cache = new Map<string, Frame>();

function resolveUrl(url: string): string {
  const asset = SCREEN_ASSET.exec(url)?.[1];
  if (asset) return join(paths.screens, 'assets', asset);
  return url.startsWith('file:') ? fileURLToPath(url) : url;
}

function resolveFrame(name: string, url: string, line: number, column: number): Frame {
  if (url.startsWith('node:')) {
    const moduleName = /^node:(?:internal\/)?(\w+)/.exec(url)?.[1];
    return { location: `node:${builtinModules.find((builtin) => builtin === moduleName) ?? 'internal'}` };
  }
  try {
    const file = relative(root, resolveUrl(url)).replaceAll('\\', '/');
    if (!PROGRAM_FILE.test(file)) return EXTERNAL_FRAME;
    const text = readFileSync(join(root, file), 'utf8');
    const sourceLine = text.split('\n', line)[line - 1];
    if (sourceLine === undefined || column > sourceLine.length) return EXTERNAL_FRAME;
    // V8 infers function names from property keys, which may be computed from input.
    const identifiers = name.match(/[\w$]+/g)?.filter((word) => word !== 'new' && word !== 'as') ?? [];
    const functionName = identifiers.filter((identifier) => text.includes(identifier)).join('.');
    const start = sourceLine.length > MAX_SOURCE_LENGTH ? Math.max(0, column - SOURCE_CONTEXT_LENGTH) : 0;
    return {
      location: `${functionName} ${file}:${line}:${column}`.trim(),
      // A substring would keep the whole file in memory.
      source: Buffer.from(sourceLine.slice(start, start + MAX_SOURCE_LENGTH).trim()).toString(),
    };
  } catch {
    return EXTERNAL_FRAME;
  }
}

export function resolveFrames(stack: string): Frame[] {
  const frames: Frame[] = [];
  for (const stackLine of stack.split(/\r?\n/)) {
    const match = stackLine.length <= MAX_LINE_LENGTH && FRAME.exec(stackLine);
    if (!match) continue;
    const [, v8Name, otherName, url, line, column] = match;
    if (cache.size >= MAX_CACHE_SIZE) cache.clear();
    const frame = cache.get(stackLine) ?? resolveFrame(v8Name ?? otherName ?? '', url!, Number(line), Number(column));
    cache.set(stackLine, frame);
    if (frame.location !== frames.at(-1)?.location) frames.push(frame);
    if (frames.length === MAX_FRAME_COUNT) break;
  }
  return frames;
}
