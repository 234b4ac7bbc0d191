import type { PathContent } from '../../electron/protocol/index.ts'
import { editDraft, editRecordings } from '../job/draft-store.ts'
import { goTo, showDialog } from '../platform/navigation.ts'
import { request } from '../platform/requests.ts'

/** Shows whatever the paths hold. An alignment may come with its recording. */
export async function openPaths(paths: readonly string[]): Promise<void> {
  const found: Partial<Record<PathContent, string>> = {}
  for (const path of paths) found[await request('path/identify', { path })] ??= path

  if (found.run) goTo({ kind: 'run', folder: found.run })
  else if (found.annotation)
    goTo({ kind: 'annotation', file: found.annotation, audio: found.audio ?? found.recordings })
  else if (found.job) {
    const { draft, file } = await request('job/open', { file: found.job })
    editDraft(draft, file)
  } else if (found.scores) showDialog({ kind: 'inspect', scores: found.scores })
  else if (found.recordings) await editRecordings(found.recordings)
  else if (found.audio)
    throw new Error(
      'Drop a recording together with its TextGrid or MLF, or drop a folder of recordings to train on.',
    )
}

export async function pickAndOpen(kind: 'file' | 'folder', title: string, near?: string): Promise<void> {
  const path = await request('path/pick', { kind, title, near })
  if (path) await openPaths([path])
}
