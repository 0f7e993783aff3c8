import { ParquetWriter, fileWriter, type SchemaElement } from 'hyparquet-writer';
import type { TableCell, TableColumn } from '#core/tabular/table.ts';
import { createValues, type Chunk } from '#core/signal/stream.ts';
import { SESSION_COLUMNS, TIME_COLUMNS, getChannelColumns, type ExportTable } from './columns.ts';
import { createChannelTable } from './csv.ts';
import type { Dataset } from './dataset.ts';
import { readSessionChunks, type ExportFormat, type ExportStream, type SessionExport } from './exporter.ts';
import { SampleLabels } from './sample-labels.ts';
import { createSessionListTable } from './session.ts';

const MAX_GROUP_ROWS = 100_000;
const MAX_GROUP_VALUES = 2_500_000;
/**
 * The writer holds every column chunk's metadata in memory until the file closes, so long tables are split into files.
 */
const MAX_FILE_COLUMN_CHUNKS = 25_000;
/** `participant` is the partition key in the path. Readers reject a file that also has it as a column. */
const KEY_COLUMNS = SESSION_COLUMNS.filter(({ name }) => name === 'visit' || name === 'run');

type ColumnData = Parameters<ParquetWriter['write']>[0]['columnData'][number]['data'];

/**
 * Opens one session's partition of the table in `directory`. `getSampleType` is given for signals, which are
 * non-nullable.
 */
function openPartition(
  dataset: Dataset,
  { record: { participant, visit, run } }: SessionExport,
  directory: string,
  columns: readonly TableColumn[],
  getSampleType?: (column: number) => 'FLOAT' | 'DOUBLE',
): { write(data: ColumnData[]): void; close(): void } {
  const elements = columns.map(({ name, type }, index): SchemaElement => {
    if (type === 'text') return { name, type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'OPTIONAL' };
    return { name, type: getSampleType?.(index) ?? 'DOUBLE', repetition_type: getSampleType ? 'REQUIRED' : 'OPTIONAL' };
  });
  const keys = KEY_COLUMNS.map(({ name }): SchemaElement => ({ name, type: 'INT32', repetition_type: 'REQUIRED' }));
  const schema = [...keys, ...elements];
  const stem = `${directory}/participant=${participant}/visit-${visit}_run-${run}`;
  const openFile = (name: string): ParquetWriter =>
    new ParquetWriter({
      writer: fileWriter(dataset.preparePath(`${name}.parquet`)),
      schema: [{ name: 'root', num_children: schema.length }, ...schema],
      kvMetadata: [
        {
          key: 'units',
          value: JSON.stringify(Object.fromEntries(columns.flatMap(({ name, unit }) => (unit ? [[name, unit]] : [])))),
        },
      ],
    });
  let writer = openFile(stem);
  let fileCount = 1;
  dataset.addToDictionary(directory, [SESSION_COLUMNS[0]!, ...KEY_COLUMNS, ...columns]);
  return {
    write(data) {
      if (writer.row_groups.length * schema.length >= MAX_FILE_COLUMN_CHUNKS) {
        void writer.finish();
        fileCount++;
        writer = openFile(`${stem}_part-${String(fileCount).padStart(3, '0')}`);
      }
      const rowCount = data[0]!.length;
      const columnData = [new Int32Array(rowCount).fill(visit), new Int32Array(rowCount).fill(run), ...data].map(
        (values, index) => {
          const { name, type } = schema[index]!;
          // Skip dictionary encoding and compression for measured values: they save little and dominate the run time.
          const isMeasured = getSampleType && (type === 'FLOAT' || type === 'DOUBLE');
          return {
            name,
            data: values,
            statistics: !getSampleType || name === 'time_s',
            ...(isMeasured && ({ encoding: 'PLAIN', codec: 'UNCOMPRESSED' } as const)),
          };
        },
      );
      void writer.write({ columnData, rowGroupSize: MAX_GROUP_ROWS, pageSize: 0 });
    },
    close: () => void writer.finish(),
  };
}

function writeTable(
  dataset: Dataset,
  session: SessionExport,
  name: string,
  { columns, rows: tableRows }: ExportTable,
): void {
  const columnIndexes = [...columns.keys()].filter(
    (index) => !['participant', 'visit', 'run'].includes(columns[index]!.name),
  );
  const partition = openPartition(
    dataset,
    session,
    `tables/${name}`,
    columnIndexes.map((index) => columns[index]!),
  );
  const toParquetValue = (cell: TableCell, { type }: TableColumn): TableCell =>
    cell === '' || cell === null ? null : type === 'text' ? String(cell) : cell;
  const batch: TableCell[][] = [];
  const flush = (): void => {
    partition.write(
      columnIndexes.map((index) => batch.map((row) => toParquetValue(row[index] ?? null, columns[index]!))),
    );
    batch.length = 0;
  };
  for (const row of tableRows) {
    batch.push(row);
    if (batch.length === MAX_GROUP_ROWS) flush();
  }
  flush();
  partition.close();
}

function openSignal(
  dataset: Dataset,
  session: SessionExport,
  stream: ExportStream,
): { push(chunk: Chunk): void; close(): void } {
  const labels = new SampleLabels(session, stream, ([phase, label]) => ({ phase: phase || null, label: label! }));
  const columns = [...TIME_COLUMNS, ...getChannelColumns(stream)];
  const partition = openPartition(dataset, session, `signals/${stream.stem}`, columns, (column) =>
    column > 0 && stream.format === 'float32' ? 'FLOAT' : 'DOUBLE',
  );
  const channelCount = stream.channels.length;
  const groupRowCount = Math.min(stream.sampleCount, MAX_GROUP_ROWS, Math.ceil(MAX_GROUP_VALUES / channelCount));
  const timesS = new Float64Array(groupRowCount);
  const channels = stream.channels.map((channel) =>
    stream.format === 'string'
      ? new Array<string>(groupRowCount)
      : createValues({ ...stream, channels: [channel] }, groupRowCount),
  );
  let rowCount = 0;
  const flush = (): void => {
    const phaseCells = new Array<string | null>(rowCount);
    const labelCells = new Array<string>(rowCount);
    for (let row = 0; row < rowCount; row++) {
      const { phase, label } = labels.getLabelsAt(timesS[row]!);
      phaseCells[row] = phase;
      labelCells[row] = label;
    }
    partition.write([
      timesS.subarray(0, rowCount),
      phaseCells,
      labelCells,
      ...channels.map((values) => (Array.isArray(values) ? values.slice(0, rowCount) : values.subarray(0, rowCount))),
    ]);
    rowCount = 0;
  };
  return {
    push(chunk) {
      for (let offset = 0; offset < chunk.timesS.length;) {
        const count = Math.min(groupRowCount - rowCount, chunk.timesS.length - offset);
        timesS.set(chunk.timesS.subarray(offset, offset + count), rowCount);
        channels.forEach((column, channel) => {
          const { values } = chunk;
          for (let row = 0; row < count; row++)
            column[rowCount + row] = values[(offset + row) * channelCount + channel]!;
        });
        offset += count;
        rowCount += count;
        if (rowCount === groupRowCount) flush();
      }
    },
    close() {
      if (rowCount > 0) flush();
      partition.close();
    },
  };
}

/** Writes one directory per signal and table, Hive-partitioned by participant, so that sites' exports can be merged. */
export const createParquetExporter: ExportFormat = (dataset) => ({
  addSession(session) {
    const signals = new Map(session.streams.map((stream) => [stream.id, openSignal(dataset, session, stream)]));
    for (const chunk of readSessionChunks(session)) signals.get(chunk.streamId)?.push(chunk);
    for (const signal of signals.values()) signal.close();
    const channels = createChannelTable(session, { getFileName: ({ stem }) => `signals/${stem}` });
    for (const [name, table] of Object.entries({
      sessions: createSessionListTable(session),
      channels,
      ...session.tables,
    }))
      writeTable(dataset, session, name, table);
  },
});
