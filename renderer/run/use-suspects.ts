import { useMemo } from 'react'
import type { Suspect } from '../../electron/protocol/index.ts'
import { useRequest } from '../platform/requests.ts'
import { isAlive, type Run } from '../run-state/run-feed.ts'

export interface Suspects {
  readonly byKey: ReadonlyMap<string, Suspect>
  /** Why the ranking is not yet the best that it can be. */
  readonly caveat?: string
}

/** Ranked by the records at once and, if `isWanted` and the run is not training, again after recognising the corpus. */
export function useSuspects({ folder, cursor, epochs, status }: Run, isWanted: boolean): Suspects {
  const revision = `${cursor.reading} ${epochs.length}`
  const quick = useRequest('run/suspects', { folder, rehear: false }, revision)
  const rehears = isWanted && !isAlive(status.state)
  const thorough = useRequest('run/suspects', rehears ? { folder, rehear: true } : undefined, revision)
  const ranking = (isAlive(status.state) || thorough.pending ? undefined : thorough.value) ?? quick.value
  const byKey = useMemo(() => new Map(ranking?.map((suspect) => [suspect.key, suspect])), [ranking])

  if (isAlive(status.state)) return { byKey, caveat: 'Ranked by the records alone until training stops.' }
  if (thorough.pending) return { byKey, caveat: 'Recognising the corpus to sharpen this ranking…' }
  return {
    byKey,
    caveat: quick.error ?? (thorough.error && `Ranked by the records alone: ${thorough.error}`),
  }
}
