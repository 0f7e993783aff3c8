import { app, dialog, type BrowserWindow } from 'electron';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { PathKind } from '#core/api/desktop.ts';
import { UserError, getErrorMessage } from '#core/base/errors.ts';
import { resolveUserPath } from '#main/platform/paths.ts';

let lastSaveDirectory: string | undefined;

export async function choosePath(
  parent: BrowserWindow,
  kind: PathKind,
  currentPath: string,
): Promise<string | undefined> {
  const { filePaths } = await dialog.showOpenDialog(parent, {
    title: kind === 'file' ? 'Choose a file' : 'Choose a folder',
    defaultPath: currentPath ? resolveUserPath(currentPath) : app.getPath('home'),
    properties: kind === 'file' ? ['openFile'] : ['openDirectory', 'createDirectory'],
  });
  return filePaths[0];
}

export async function saveFile(
  parent: BrowserWindow,
  suggestedName: string,
  content: string | Uint8Array,
): Promise<string | undefined> {
  const { canceled, filePath } = await dialog.showSaveDialog(parent, {
    title: 'Save as',
    defaultPath: join(lastSaveDirectory ?? app.getPath('downloads'), basename(suggestedName)),
    properties: ['createDirectory', 'showOverwriteConfirmation'],
  });
  if (canceled) return undefined;
  try {
    await writeFile(filePath, content, { flush: true });
  } catch (error) {
    throw new UserError(`Could not save ${filePath} (${getErrorMessage(error)}). Choose another folder.`, {
      cause: error,
    });
  }
  lastSaveDirectory = dirname(filePath);
  return filePath;
}

export async function confirmQuit(parent: BrowserWindow): Promise<boolean> {
  const { response } = await dialog.showMessageBox(parent, {
    type: 'warning',
    title: 'Quit Stresslab?',
    message: 'A session is recording.',
    detail: 'Quitting ends it. Everything recorded so far is saved.',
    buttons: ['Keep recording', 'End the session and quit'],
    defaultId: 0,
    cancelId: 0,
    noLink: true,
  });
  return response === 1;
}
