import { useMemo } from 'react'
import type { Suspect } from '../../electron/protocol/index.ts'
import { useRequest } from '../platform/requests.ts'
import { isAlive, type Run } from '../run-state/run-feed.ts'

export interface Suspects {
  /** Most suspect first. */
  readonly ranking: readonly Suspect[]
  /** Those that stand out. */
  readonly flagged: ReadonlyMap<string, Suspect>
  /** What the ranking lacks, for now or for good. */
  readonly caveat?: string
}

const nothing: readonly Suspect[] = []

/** Ranked by the records at once. When the run is at rest, listening to the corpus adds what it finds. */
export function useSuspects({ folder, cursor, epochs, status }: Run): Suspects {
  const revision = `${cursor.reading} ${epochs.length}`
  const listens = !isAlive(status.state) && status.state !== 'queued' && status.state !== 'lost'
  const quick = useRequest('run/suspects', { folder, rehear: false }, revision)
  const thorough = useRequest('run/suspects', listens ? { folder, rehear: true } : undefined, revision)
  const answer = (listens && !thorough.pending ? thorough.value : undefined) ?? quick.value
  const ranking = answer?.utterances ?? nothing
  const flagged = useMemo(
    () => new Map(ranking.filter(({ standsOut }) => standsOut).map((suspect) => [suspect.key, suspect])),
    [ranking],
  )
  const caveat = !listens
    ? 'Ranked by the records alone until training stops.'
    : thorough.pending
      ? 'Listening to the corpus for wrong words…'
      : thorough.error && `Ranked by the records alone: ${thorough.error}`
  return { ranking, flagged, caveat: quick.error ?? caveat ?? answer?.caveat }
}
