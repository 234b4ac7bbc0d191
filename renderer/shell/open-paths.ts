import type { PathContent } from '../../electron/protocol/index.ts'
import { alignRecordings } from '../annotation/aligner-store.ts'
import { changeSources, useCleaning } from '../cleaning/cleaning-store.ts'
import { editDraft, editRecordings } from '../job/draft-store.ts'
import { goTo, showDialog, useNavigation } from '../platform/navigation.ts'
import { request } from '../platform/requests.ts'

/** Shows whatever the paths hold. An alignment may come with its recording. */
export async function openPaths(paths: readonly string[]): Promise<void> {
  const found: Partial<Record<PathContent, string>> = {}
  const answers = await Promise.allSettled(paths.map((path) => request('path/identify', { path })))
  answers.forEach((answer, at) => answer.status === 'fulfilled' && (found[answer.value] ??= paths[at]))
  // What comes with a recording is its transcript, unless it is scores or, on the other screens, an alignment.
  const isToAlign =
    useNavigation.getState().screen.kind === 'aligner'
      ? !found.run && !found.job
      : found.audio && !found.annotation
  if (isToAlign && !found.scores) return alignRecordings(paths)
  const refusal = answers.find((answer) => answer.status === 'rejected')
  if (refusal) throw refusal.reason

  const model = found.run ?? found.model
  const isToClean =
    useNavigation.getState().screen.kind === 'cleaning' && useCleaning.getState().work.kind === 'choosing'
  if (isToClean && (model ?? found.recordings))
    return changeSources({ ...(model && { model }), ...(found.recordings && { data: found.recordings }) })

  if (found.run) goTo({ kind: 'run', folder: found.run })
  else if (found.annotation)
    goTo({ kind: 'annotation', file: found.annotation, audio: found.audio ?? found.recordings })
  else if (found.job) {
    const { draft, file } = await request('job/open', { file: found.job })
    editDraft(draft, file)
  } else if (found.scores)
    showDialog({
      kind: 'inspect',
      paths: { scores: found.scores, audio: found.audio ?? found.recordings ?? '' },
    })
  else if (found.model)
    showDialog({ kind: 'inspect', paths: { model: found.model, data: found.recordings ?? '' } })
  else if (found.recordings) await editRecordings(found.recordings)
}

export async function pickAndOpen(kind: 'file' | 'folder', title: string, near?: string): Promise<void> {
  const path = await request('path/pick', { kind, title, near })
  if (path) await openPaths([path])
}
