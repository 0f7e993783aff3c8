// Runs as a separate process, so that its peak memory covers only reading.
import { openRecordingFile } from '#core/formats/registry.ts';
import { readFileChunks } from '#core/formats/source.ts';
import { createFileSource } from '#main/platform/files.ts';

const startMs = performance.now();
let valueCount = 0;
for (const chunk of readFileChunks(openRecordingFile(createFileSource(process.argv[2]!))))
  valueCount += chunk.values.length;
console.log(
  JSON.stringify({
    seconds: (performance.now() - startMs) / 1000,
    megabytes: process.resourceUsage().maxRSS / 1024,
    values: valueCount,
  }),
);
