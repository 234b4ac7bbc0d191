import path from 'node:path'
import { app, BrowserWindow, nativeTheme } from 'electron'
import { formatCsvRow } from '../../engine/formats/csv.ts'
import {
  audioDescriptions,
  detectFormat,
  type FileFormat,
  formatDescriptions,
} from '../../engine/formats/detect.ts'
import { extensionOf, isFolder } from '../../engine/formats/io/paths.ts'
import { writeFileAtomically } from '../../engine/formats/io/write.ts'
import { isRunFolder } from '../../engine/runs/run-folder.ts'
import { InputError } from '../../engine/schema/errors.ts'
import type { PathContent } from '../../protocol/requests.ts'
import { pickPath, saveAs } from '../dialogs.ts'
import type { HandlersOf } from '../ipc.ts'
import type { Settings } from '../settings.ts'
import { isFolderOfArrays } from '../../engine/formats/matrix-files.ts'

const formatsOf: Partial<Record<PathContent, readonly FileFormat[]>> = {
  scores: ['npy', 'npz', 'torch', 'htk', 'kaldi-matrix', 'kaldi-matrices', 'htk-scp', 'kaldi-scp'],
  annotation: ['textgrid', 'mlf', 'lab', 'ctm'],
  audio: Object.keys(audioDescriptions) as FileFormat[],
}

/** The manifests of NeMo, Lhotse, Common Voice and LJSpeech, and Kaldi's list of recordings. */
const manifestName = /(\.(jsonl?|tsv)(\.gz)?|\b(metadata\.csv|wav\.scp))$/i

function identify(file: string): PathContent {
  if (isRunFolder(file)) return 'run'
  if (extensionOf(file) === '.onnx') return 'model'
  if (isFolder(file)) return isFolderOfArrays(file) ? 'scores' : 'recordings'
  if (['.yaml', '.yml'].includes(extensionOf(file))) return 'job'
  if (manifestName.test(file)) return 'recordings'
  const format = detectFormat(file)
  const content = (Object.keys(formatsOf) as PathContent[]).find((content) =>
    formatsOf[content]?.includes(format),
  )
  if (content) return content
  throw new InputError(
    `the window cannot show this (${formatDescriptions[format]}). Open a run folder, a job, scores, an ONNX model or an alignment.`,
    { file },
  )
}

/** The paths on the command line, after the program and, in a checkout, the app's own folder. */
function launchPaths(): string[] {
  const paths = process.argv
    .slice(1)
    .filter((argument) => !argument.startsWith('-'))
    .map((argument) => path.resolve(argument))
  return app.isPackaged
    ? paths
    : paths.slice(paths.indexOf(path.resolve(app.getAppPath())) + 1 || paths.length)
}

export function appHandlers(settings: Settings): HandlersOf<'app' | 'path' | 'table'> {
  const unopened = launchPaths()
  return {
    'app/launch-paths': () => unopened.splice(0),
    'app/theme'({ theme }) {
      nativeTheme.themeSource = theme
      settings.change({ theme })
    },
    'app/save-picture': ({ name, png }) => saveAs(name, 'png', (file) => writeFileAtomically(file, png)),
    'app/capture': async ({ area }) =>
      new Uint8Array((await BrowserWindow.getAllWindows()[0].webContents.capturePage(area)).toPNG()),
    'path/pick': ({ kind, title, near }) => pickPath(kind, title, near),
    'table/export': ({ name, rows }) =>
      saveAs(name, 'csv', (file) => writeFileAtomically(file, rows.map(formatCsvRow).join(''))),
    'path/identify': ({ path }) => identify(path),
  }
}
