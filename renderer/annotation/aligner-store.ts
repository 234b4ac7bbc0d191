import { create } from 'zustand'
import { bundledAligner } from '../../electron/protocol/index.ts'
import { goTo } from '../platform/navigation.ts'
import { request } from '../platform/requests.ts'

interface AlignerChoices {
  /** `english`, or the path of a packed model or a run. */
  readonly model: string
  /** The id of the document on show. Unset, it is the first of the last alignment. */
  readonly chosen?: string
  /** Rises when the list of documents may have changed. */
  readonly revision: number
  /** Rises when documents have been saved from the list, and so must be read again. */
  readonly saves: number
}

export const useAligner = create<AlignerChoices>(() => ({ model: bundledAligner, revision: 0, saves: 0 }))

export function refreshAligner(change: Partial<AlignerChoices> = {}): void {
  useAligner.setState(({ revision }) => ({ ...change, revision: revision + 1 }))
}

/** `paths` are recordings with their transcripts, folders of them, or manifests. */
export async function alignRecordings(paths: readonly string[]): Promise<void> {
  await request('aligner/start', { model: useAligner.getState().model, paths })
  refreshAligner({ chosen: undefined })
  goTo({ kind: 'aligner' })
}
