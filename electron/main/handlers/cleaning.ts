import path from 'node:path'
import { isFile } from '../../engine/formats/io/paths.ts'
import { isRunFolder, readJob } from '../../engine/runs/run-folder.ts'
import { pickFileToSave } from '../dialogs.ts'
import type { HandlersOf } from '../ipc.ts'
import type { ModuleTrust } from '../module-trust.ts'
import { inOwnThread } from '../workers/client.ts'
import { Errand } from '../workers/gauge.ts'

/** Beside the corpus, so that its relative paths still hold. */
function suggestedCopyOf(data: string): string {
  const { dir, name, ext } = path.parse(data)
  return isFile(data) ? path.join(dir, `${name}-clean${ext}`) : `${data}-clean`
}

export function cleaningHandlers(trust: ModuleTrust): HandlersOf<'cleaning'> {
  const ranking = new Errand()
  return {
    async 'cleaning/rank'(request) {
      const trustModule = isRunFolder(request.model) ? await trust.ask(readJob(request.model)) : undefined
      return inOwnThread('suspects', (worker) =>
        worker.call('ofCorpus', request, trustModule, ranking.next()),
      )
    },
    'cleaning/progress': () => ranking.progress,
    'cleaning/stop': () => ranking.stop(),
    async 'cleaning/save'({ data, edits, set }) {
      const out = await pickFileToSave('', '', suggestedCopyOf(data))
      if (out === undefined) return undefined
      const { notes } = await inOwnThread('suspects', (worker) =>
        worker.call('write', data, out, new Map(edits), set, isFile(out)),
      )
      return { out, notes }
    },
  }
}
