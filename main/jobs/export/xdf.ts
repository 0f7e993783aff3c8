import { EVENT_STREAM } from '#core/formats/xdf/events.ts';
import { getStreamTitle } from '#core/signal/stream.ts';
import { computeSum } from '#core/base/statistics.ts';
import { formatSessionName } from '#core/session/session-record.ts';
import { OutputFile, createXdfEncoder } from '#main/jobs/output-file.ts';
import { getChannelColumns } from './columns.ts';
import { writeSessionTables } from './csv.ts';
import { readSessionChunks, isSampled, type ExportFormat } from './exporter.ts';
import { getArtefactMarkers, getSessionMarkers } from './markers.ts';

const FILE_NAME = 'recording.xdf';
const LABEL_STREAM = {
  ...EVENT_STREAM,
  name: 'Labels',
  channels: [{ label: 'label', unit: '', role: 'marker' as const }],
};

/** Re-encodes the recording with corrected times, relative to the session's start, so readers need no clock fitting. */
export const createXdfExporter: ExportFormat = (dataset) => ({
  addSession(session) {
    const { record, streams } = session;
    const name = `${formatSessionName(record)}/${FILE_NAME}`;
    const file = new OutputFile(dataset.preparePath(name));
    const encoder = createXdfEncoder(file, record.startedAt ?? undefined);
    for (const stream of [LABEL_STREAM, ...streams]) {
      encoder.addStream(stream.id, stream);
      // Readers warn about a stream that has no clock measurement.
      encoder.addClockOffset(stream.id, { sourceTimeS: 0, offsetS: 0 });
      dataset.addToDictionary(`${FILE_NAME}: ${getStreamTitle(stream)}`, getChannelColumns(stream));
    }
    const artefacts = streams.flatMap(({ id, stem }) =>
      getArtefactMarkers(session, id).map((marker) => ({ ...marker, text: `artefact/${stem}` })),
    );
    const labels = [...getSessionMarkers(session, []), ...artefacts]
      .flatMap(({ startS, endS, text }) =>
        endS > startS
          ? [
              { timeS: startS, text: `start ${text}` },
              { timeS: endS, text: `end ${text}` },
            ]
          : { timeS: startS, text },
      )
      .sort((left, right) => left.timeS - right.timeS);
    encoder.addSamples(LABEL_STREAM.id, {
      timesS: Float64Array.from(labels, ({ timeS }) => timeS),
      values: labels.map(({ text }) => text),
    });
    for (const chunk of readSessionChunks(session)) encoder.addSamples(chunk.streamId, chunk);
    encoder.finish();
    file.close();
    const sampleCounts = streams.filter(isSampled).map(({ id }) => encoder.footers.get(id)!.sample_count);
    dataset.verifySampleCount(name, computeSum(sampleCounts));
    writeSessionTables(dataset, session, { getFileName: () => FILE_NAME });
  },
});
