import { BrowserWindow, dialog } from 'electron'
import { safeFileName } from '../engine/formats/io/paths.ts'

/** Dialogs belong to the window. On macOS there may be none, which Electron allows although its types do not. */
function parent(): BrowserWindow {
  return BrowserWindow.getAllWindows()[0]
}

export async function pickPath(kind: 'file' | 'folder', title: string): Promise<string | undefined> {
  const { filePaths } = await dialog.showOpenDialog(parent(), {
    title,
    properties: kind === 'file' ? ['openFile'] : ['openDirectory', 'createDirectory'],
  })
  return filePaths[0]
}

/** Asks where to save, then has `write` do it. Returns the file, or undefined if the user cancels. */
export async function saveAs(
  name: string,
  extension: string,
  write: (file: string) => unknown,
): Promise<string | undefined> {
  const { canceled, filePath } = await dialog.showSaveDialog(parent(), {
    defaultPath: `${safeFileName(name)}.${extension}`,
    filters: [{ name: extension, extensions: [extension] }],
    properties: ['showOverwriteConfirmation', 'createDirectory'],
  })
  if (canceled) return undefined
  await write(filePath)
  return filePath
}

export async function confirm(message: string, detail: string, yes: string, no = 'Cancel'): Promise<boolean> {
  const { response } = await dialog.showMessageBox(parent(), {
    type: 'question',
    message,
    detail,
    buttons: [yes, no],
    defaultId: 1,
    cancelId: 1,
  })
  return response === 0
}
