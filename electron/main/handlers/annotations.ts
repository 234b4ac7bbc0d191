import fs from 'node:fs'
import path from 'node:path'
import { safeFileName } from '../../engine/formats/io/paths.ts'
import type { AnnotationDocument, GridFile } from '../../engine/schema/view/annotation.ts'
import { AlignmentJob } from '../annotations/alignment-job.ts'
import { Shelf } from '../annotations/shelf.ts'
import { confirm, pickFileToSave, pickPath, saveAs } from '../dialogs.ts'
import type { HandlersOf } from '../ipc.ts'
import { WorkerClient } from '../workers/client.ts'
import { alignmentExtensions } from './utterances.ts'

const gridNameOf = ({ annotation }: AnnotationDocument): string => `${safeFileName(annotation.key)}.TextGrid`

/** `folder` is where unsaved work is kept. */
export function annotationHandlers(
  folder: string,
  files: WorkerClient<'utterances'>,
): HandlersOf<'annotation' | 'aligner'> {
  const shelf = new Shelf(folder)
  const job = new AlignmentJob(shelf)
  const realigner = new WorkerClient('aligner')

  /** A file that another program has changed since it was opened is replaced only if the user says so. */
  async function placeFor(document: AnnotationDocument, asksWhere: boolean): Promise<string | undefined> {
    const { home, recording, annotation } = document
    if (home && !asksWhere) {
      if ((await files.call('gridFileOf', home.file)).stamp === home.stamp) return home.file
      const detail = `${home.file} has been changed or removed since it was opened here.`
      if (await confirm('Replace the TextGrid that is on disk?', detail, 'Replace', 'Save Elsewhere…'))
        return home.file
    }
    const beside = recording && path.join(path.dirname(recording.audio.file), gridNameOf(document))
    return pickFileToSave(annotation.key, 'TextGrid', home?.file ?? beside)
  }

  return {
    'annotation/keys': ({ file }) => files.call('keysIn', file),
    async 'annotation/open'({ file, key, audio }) {
      const stored = await files.call('documentIn', file, key, audio)
      if (!shelf.isUnsaved(stored.id)) return stored
      const { recording, warnings } = stored
      return { ...shelf.get(stored.id), ...(audio !== undefined && { recording, warnings }) }
    },
    'annotation/reopen': ({ id }) => shelf.get(id),
    'annotation/keep': ({ document }) => shelf.put(document),
    async 'annotation/discard'({ id }) {
      const isWanted =
        shelf.isUnsaved(id) &&
        !(await confirm('Discard the unsaved work?', 'This cannot be undone.', 'Discard'))
      if (!isWanted) shelf.remove(id)
      return !isWanted
    },
    async 'annotation/save'({ document, asksWhere }): Promise<GridFile | undefined> {
      const file = await placeFor(document, asksWhere)
      if (file === undefined) return undefined
      await files.call('exportAnnotation', document.annotation, 'textgrid', file)
      return files.call('gridFileOf', file)
    },
    'annotation/export': ({ annotation, format }) =>
      saveAs(annotation.key, alignmentExtensions[format], (file) =>
        files.call('exportAnnotation', annotation, format, file),
      ),
    'annotation/realign': ({ model, audio, pieces }) => realigner.call('realign', model, audio, pieces),
    'aligner/status': () => job.status,
    'aligner/start': ({ model, paths }) => job.start(model, paths),
    'aligner/stop': () => job.stop(),
    async 'aligner/save-all'() {
      const out = await pickPath('folder', 'A folder for the TextGrids')
      if (out === undefined) return undefined
      const taken = new Set(fs.readdirSync(out).map((name) => name.toLowerCase()))
      for (const { id, key } of shelf.list().filter(({ isSaved }) => !isSaved)) {
        // Nothing in the folder is replaced: it may be the very one that holds the transcripts.
        let name = `${safeFileName(key)}.TextGrid`
        for (let copy = 2; taken.has(name.toLowerCase()); copy++)
          name = `${safeFileName(key)} (${copy}).TextGrid`
        taken.add(name.toLowerCase())
        const [document, file] = [shelf.get(id), path.join(out, name)]
        await files.call('exportAnnotation', document.annotation, 'textgrid', file)
        shelf.put({ ...document, home: await files.call('gridFileOf', file), isSaved: true })
      }
      return out
    },
  }
}
