import path from 'node:path'
import { app, BrowserWindow, dialog } from 'electron'
import { checkOutputs, guardOutputs } from '../engine/formats/io/guard.ts'
import { isFolder, safeFileName } from '../engine/formats/io/paths.ts'
import { isRunFolder, protectRun } from '../engine/runs/run-folder.ts'

/** Dialogs belong to the window. On macOS there may be none, which Electron allows although its types do not. */
function parent(): BrowserWindow {
  return BrowserWindow.getAllWindows()[0]
}

/** Where the last dialog closed. */
let lastFolder: string | undefined

/** The nearest folder around `near` that exists. */
function startingFolder(near: string | undefined): string {
  if (!near || !path.isAbsolute(near) || near === path.dirname(near)) return lastFolder ?? app.getPath('home')
  return isFolder(near) ? path.resolve(near) : startingFolder(path.dirname(near))
}

function remembered(chosen: string | undefined): string | undefined {
  if (chosen) lastFolder = path.dirname(chosen)
  return chosen
}

export async function pickPath(
  kind: 'file' | 'folder',
  title: string,
  near?: string,
): Promise<string | undefined> {
  const { filePaths } = await dialog.showOpenDialog(parent(), {
    title,
    defaultPath: startingFolder(near),
    properties: kind === 'file' ? ['openFile'] : ['openDirectory', 'createDirectory'],
  })
  return remembered(filePaths[0])
}

/** Offers `suggested`, or else a file called `name`. Gives undefined if the user cancels. */
export async function pickFileToSave(
  name: string,
  extension: string,
  suggested?: string,
): Promise<string | undefined> {
  const { canceled, filePath } = await dialog.showSaveDialog(parent(), {
    defaultPath: suggested ?? path.join(startingFolder(undefined), `${safeFileName(name)}.${extension}`),
    filters: extension ? [{ name: extension, extensions: [extension] }] : [],
    properties: ['showOverwriteConfirmation', 'createDirectory'],
  })
  return canceled ? undefined : remembered(filePath)
}

/** Asks where to save, then has `write` do it. Returns the file, or undefined if the user cancels. */
export async function saveAs(
  name: string,
  extension: string,
  write: (file: string) => unknown,
): Promise<string | undefined> {
  const file = await pickFileToSave(name, extension)
  if (file === undefined) return undefined
  // The dialog has asked before replacing a file, but knows nothing of runs.
  await guardOutputs({ force: true }, () => {
    for (let folder = file; folder !== (folder = path.dirname(folder));)
      if (isRunFolder(folder)) protectRun(folder)
    checkOutputs([file])
    return write(file)
  })
  return file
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
