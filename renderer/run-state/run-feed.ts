import { useEffect, useState } from 'react'
import {
  GrowingColumns,
  messageOf,
  recordColumnNames,
  type Responses,
  type ShownState,
  stepColumnNames,
} from '../../electron/protocol/index.ts'
import { request } from '../platform/requests.ts'

/** A whole run so far. A part keeps its identity until it changes, so what is derived from it can be memoised. */
export type Run = Responses['run/update'] & { readonly folder: string }

export function isAlive(state: ShownState): boolean {
  return state === 'running' || state === 'paused'
}

function keptIfEqual<Value>(fresh: Value, old: Value | undefined): Value {
  return old !== undefined && JSON.stringify(fresh) === JSON.stringify(old) ? old : fresh
}

/** Gives a function that fetches what is new, and returns the run with that added. */
function runReader(folder: string): () => Promise<Run> {
  let run: Run | undefined
  let records = new GrowingColumns(recordColumnNames)
  let steps = new GrowingColumns(stepColumnNames)
  return async () => {
    const update = await request('run/update', { folder, cursor: run?.cursor })
    const old = run?.cursor.reading === update.cursor.reading ? run : undefined
    if (!old) {
      records = new GrowingColumns(recordColumnNames)
      steps = new GrowingColumns(stepColumnNames)
    }
    records.append(update.records)
    steps.append(update.steps)
    run = {
      ...update,
      folder,
      job: keptIfEqual(update.job, old?.job),
      epochs: keptIfEqual(update.epochs, old?.epochs),
      checkpoints: keptIfEqual(update.checkpoints, old?.checkpoints),
      names: old && update.names.length === 0 ? old.names : [...(old?.names ?? []), ...update.names],
      records: old?.cursor.records === records.length ? old.records : records.view(),
      steps: old?.cursor.steps === steps.length ? old.steps : steps.view(),
    }
    return run
  }
}

/** Redrawing takes time from training, so a longer run is asked less often. */
function pauseMilliseconds(run: Run | undefined): number {
  return run && isAlive(run.status.state) ? 400 + run.cursor.records / 400 : 1000
}

export interface RunFeed {
  readonly run?: Run
  readonly error?: string
}

/** Follows a run folder, whoever is writing it. */
export function useRunFeed(folder: string | undefined): RunFeed {
  const [feed, setFeed] = useState<RunFeed & { folder?: string }>({})
  useEffect(() => {
    if (folder === undefined) return
    const read = runReader(folder)
    let isFollowing = true
    let timer: number | undefined
    let run: Run | undefined
    const poll = async (): Promise<void> => {
      let error: string | undefined
      try {
        run = await read()
      } catch (failure) {
        error = messageOf(failure)
        // Whatever the run was doing when it was last read, nobody knows what it does now.
        run &&= { ...run, status: { ...run.status, state: 'lost' } }
      }
      if (!isFollowing) return
      setFeed({ folder, run, error })
      timer = window.setTimeout(() => void poll(), pauseMilliseconds(run))
    }
    void poll()
    return () => {
      isFollowing = false
      clearTimeout(timer)
    }
  }, [folder])
  return feed.folder === folder ? feed : {}
}
