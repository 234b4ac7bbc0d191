// The open run's corrections, with undo. The file is the truth: the store shows a change only once it has been saved.
import { create } from 'zustand'
import type { Correction, CorrectionChange, SavedCorrections } from '../../electron/protocol/index.ts'
import { request } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'

type Snapshot = readonly Correction[]

interface History {
  readonly folder?: string
  /** Unset until the run's corrections have been read. */
  readonly saved?: SavedCorrections
  readonly past: readonly Snapshot[]
  readonly future: readonly Snapshot[]
  /** Rises with each change. */
  readonly revision: number
}

export const useCorrections = create<History>(() => ({ past: [], future: [], revision: 0 }))

let queue = Promise.resolve()

/** Steps run in turn, so that each starts from what the one before has saved. The promise never rejects. */
function inTurn(step: (history: History) => Promise<Partial<History> | undefined>): Promise<void> {
  const done = queue.then(async () => {
    let change: Partial<History> | undefined = {}
    try {
      change = await step(useCorrections.getState())
    } finally {
      // After a failure too, so that a boundary that was drawn ahead of its saving goes back.
      if (change) useCorrections.setState(({ revision }) => ({ ...change, revision: revision + 1 }))
    }
  })
  attempt(done)
  return (queue = done.catch(() => {}))
}

/** Undo reaches back for as long as the run stays the same. */
export function loadCorrections(folder: string): Promise<void> {
  return inTurn(async (old) => {
    if (old.folder !== folder) useCorrections.setState({ folder, saved: undefined, past: [], future: [] })
    useCorrections.setState({ saved: await request('corrections/read', { folder }) })
    return undefined
  })
}

/** `key` is as the run's records have it. */
export function correct(key: string, change: CorrectionChange): Promise<void> {
  return inTurn(async ({ folder, saved, past }) => {
    if (folder === undefined) return undefined
    const before = saved ?? (await request('corrections/read', { folder }))
    return {
      saved: await request('corrections/change', { folder, key, change }),
      past: [...past, before.utterances],
      future: [],
    }
  })
}

export function undoCorrection(): Promise<void> {
  return inTurn(async ({ folder, saved, past, future }) => {
    const utterances = past.at(-1)
    if (folder === undefined || !saved || !utterances) return undefined
    return {
      saved: await request('corrections/replace', { folder, utterances }),
      past: past.slice(0, -1),
      future: [saved.utterances, ...future],
    }
  })
}

export function redoCorrection(): Promise<void> {
  return inTurn(async ({ folder, saved, past, future }) => {
    const utterances = future.at(0)
    if (folder === undefined || !saved || !utterances) return undefined
    return {
      saved: await request('corrections/replace', { folder, utterances }),
      past: [...past, saved.utterances],
      future: future.slice(1),
    }
  })
}
