import { onUnmounted, reactive } from 'vue';
import { UPLOAD_CHUNK_BYTES } from '#core/api/import.ts';
import { connection } from '#renderer/shared/station.ts';

export interface SelectedFile {
  /** Relative path segments: the directories, then the file name. */
  parts: string[];
  file: File;
}

export const toSelectedFiles = (files: FileList | null): SelectedFile[] =>
  Array.from(files ?? [], (file) => ({ parts: [file.name], file }));

async function listFilesRecursively(entry: FileSystemEntry): Promise<SelectedFile[]> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return [{ parts: entry.fullPath.split('/').filter(Boolean), file }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: SelectedFile[] = [];
  for (;;) {
    // Chromium's readEntries() returns at most 100 entries per call.
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return files;
    for (const childEntry of entries) files.push(...(await listFilesRecursively(childEntry)));
  }
}

/** Must be called synchronously in the drop handler: the browser clears `items` afterwards. */
export async function getDroppedFiles({ items, files }: DataTransfer): Promise<SelectedFile[]> {
  const entries = Array.from(items).flatMap((item) => item.webkitGetAsEntry() ?? []);
  return entries.length > 0 ? (await Promise.all(entries.map(listFilesRecursively))).flat() : toSelectedFiles(files);
}

function readAsBase64(blob: Blob, fileName: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split('base64,')[1] ?? '');
    reader.onerror = () =>
      reject(
        new Error(`File "${fileName}" could not be read. Check that it still exists, and drop it again.`, {
          cause: reader.error,
        }),
      );
    reader.readAsDataURL(blob);
  });
}

export interface Uploader {
  /** Uploaded fraction, from 0 to 1. Undefined when no upload is running. */
  progress: number | undefined;
  /** Resolves to the station's upload directory and the path of the last file in it. */
  upload(files: readonly SelectedFile[]): Promise<{ directory: string; path: string }>;
  /** Deletes the upload directories on the station. */
  discardUploads(): void;
}

/** Uploads files to the station in chunks, because a page has no access to their paths. */
export function useUploader(): Uploader {
  const uploadDirectories: string[] = [];
  const uploader: Uploader = reactive({
    progress: undefined as number | undefined,
    async upload(files: readonly SelectedFile[]) {
      const totalBytes = files.reduce((sum, { file }) => sum + file.size, 0);
      const directory = await connection.call('import.beginUpload', { bytes: totalBytes });
      uploadDirectories.push(directory);
      let path = '';
      let sentBytes = 0;
      try {
        for (const { parts, file } of files) {
          for (let offset = 0; offset === 0 || offset < file.size; offset += UPLOAD_CHUNK_BYTES) {
            const chunk = file.slice(offset, offset + UPLOAD_CHUNK_BYTES);
            sentBytes += chunk.size;
            uploader.progress = sentBytes / (totalBytes || 1);
            path = await connection.call('import.upload', {
              folder: directory,
              parts,
              base64: await readAsBase64(chunk, file.name),
            });
          }
        }
      } finally {
        uploader.progress = undefined;
      }
      return { directory, path };
    },
    discardUploads() {
      // Errors are ignored: the station deletes remaining upload directories at shutdown.
      if (uploadDirectories.length > 0)
        connection.call('import.endUploads', { folders: uploadDirectories.splice(0) }).catch(() => undefined);
    },
  });
  onUnmounted(() => uploader.discardUploads());
  return uploader;
}
