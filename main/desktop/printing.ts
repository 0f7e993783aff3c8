import { shell, type BrowserWindow } from 'electron';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { UserError } from '#core/base/errors.ts';
import { paths } from '#main/platform/paths.ts';

const PREVIEW_DIRECTORY = join(paths.home, 'print-previews');

export function renderPdf({ webContents }: BrowserWindow): Promise<Buffer> {
  return webContents.printToPDF({ pageSize: 'A4' });
}

/**
 * Opens the page in the system's PDF viewer for printing. Electron's own print dialog has no preview, and in some
 * versions never appears on Linux (electron/electron#50420).
 */
export async function openPrintPreview(window: BrowserWindow, fileName: string): Promise<void> {
  mkdirSync(PREVIEW_DIRECTORY, { recursive: true, mode: 0o700 });
  const pdfPath = join(PREVIEW_DIRECTORY, basename(fileName));
  writeFileSync(pdfPath, await renderPdf(window));
  const failureReason = await shell.openPath(pdfPath);
  if (failureReason) throw new UserError(`No PDF viewer could be opened (${failureReason}). Use Save PDF instead.`);
}

/** Previews hold participant data, so they must not accumulate outside the study. */
export function removePrintPreviews(): void {
  try {
    rmSync(PREVIEW_DIRECTORY, { recursive: true, force: true });
  } catch {
    // On Windows a viewer may still lock a file. The next launch removes it.
  }
}
