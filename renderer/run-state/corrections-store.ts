import { create } from 'zustand'
import type { Correction } from '../../electron/protocol/index.ts'
import { request } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'

type CorrectionsByKey = ReadonlyMap<string, Correction>

interface History {
  /** Unset until the run's saved corrections have been read, so that they are never written over unseen. */
  readonly saved?: { readonly folder: string; readonly file: string }
  readonly past: readonly CorrectionsByKey[]
  readonly present: CorrectionsByKey
  readonly future: readonly CorrectionsByKey[]
}

const empty: History = { past: [], present: new Map(), future: [] }

export const useCorrections = create<History>(() => empty)

let wantedFolder: string | undefined

export async function loadCorrections(folder: string): Promise<void> {
  wantedFolder = folder
  if (useCorrections.getState().saved?.folder === folder) return
  useCorrections.setState(empty, true)
  const { file, utterances } = await request('corrections/read', { folder })
  if (wantedFolder !== folder) return
  const present = new Map(utterances.map((correction) => [correction.key, correction]))
  useCorrections.setState({ saved: { folder, file }, present })
}

function commit(history: History): void {
  const { saved } = useCorrections.getState()
  if (!saved) return
  useCorrections.setState(history)
  attempt(request('corrections/write', { folder: saved.folder, utterances: [...history.present.values()] }))
}

/** Changes some of an utterance's corrections; `undefined` takes one back. */
export function correct(key: string, change: Omit<Correction, 'key'>): void {
  const { past, present } = useCorrections.getState()
  const correction = { ...present.get(key), ...change, key }
  const next = new Map(present).set(key, correction)
  if (!correction.excluded && !correction.words && !correction.boundaries?.length) next.delete(key)
  commit({ past: [...past, present], present: next, future: [] })
}

export function undoCorrection(): void {
  const { past, present, future } = useCorrections.getState()
  if (past.length > 0)
    commit({ past: past.slice(0, -1), present: past[past.length - 1], future: [present, ...future] })
}

export function redoCorrection(): void {
  const { past, present, future } = useCorrections.getState()
  if (future.length > 0) commit({ past: [...past, present], present: future[0], future: future.slice(1) })
}
