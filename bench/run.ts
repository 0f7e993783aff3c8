import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { removeTemporaryDirectories, createTemporaryDirectory } from '#test/support/temporary-directories.ts';
import type { BenchmarkRow } from './row.ts';

// A file `groups/NAME.ts` or `groups/NAME.PART.ts` belongs to the group NAME, and exports `measure`.
const files = readdirSync(join(import.meta.dirname, 'groups')).sort();
const getGroupName = (file: string) => file.split('.')[0]!;
const { values, positionals } = parseArgs({ allowPositionals: true, options: { json: { type: 'boolean' } } });
const selectedFiles = files.filter(
  (file) => positionals.length === 0 || positionals.some((name) => file.startsWith(`${name}.`)),
);
if (selectedFiles.length === 0)
  throw new Error(`Choose a group from: ${[...new Set(files.map(getGroupName))].join(', ')}.`);

process.env.STRESSLAB_HOME = createTemporaryDirectory();
delete process.env.LSLAPICFG;
const rows: BenchmarkRow[] = [];
try {
  for (const file of selectedFiles) rows.push(...(await (await import(`./groups/${file}`)).measure()));
} finally {
  removeTemporaryDirectories();
}

const roundForDisplay = (value: number | null) => value && Number(value.toPrecision(3));
if (values.json) console.log(JSON.stringify(rows));
else
  console.table(
    Object.fromEntries(
      rows.map(({ name, value, unit, peer, target, met }) => [
        name,
        { value: roundForDisplay(value), unit, peer: roundForDisplay(peer), target: roundForDisplay(target), met },
      ]),
    ),
  );
