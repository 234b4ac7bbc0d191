// The corpus that is being cleaned. Its ranking outlasts the screen, and what the user decided outlasts the app.
import { useEffect, useMemo } from 'react'
import { create } from 'zustand'
import { persist } from 'zustand/middleware'
import {
  type CorpusRanking,
  type Decision,
  leastSuspectScore,
  messageOf,
} from '../../electron/protocol/index.ts'
import { goTo } from '../platform/navigation.ts'
import { request } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'
import { correct, loadCorrections, useCorrections } from '../run-state/corrections-store.ts'

type Sources = Readonly<Record<'model' | 'data' | 'lexicon' | 'lm', string>>

interface Kept {
  readonly sources: Sources
  /** By corpus, then by key. */
  readonly decisions: Readonly<Record<string, readonly (readonly [string, Decision])[]>>
}

const noSources: Sources = { model: '', data: '', lexicon: '', lm: '' }

export const useKept = create<Kept>()(
  persist((): Kept => ({ sources: noSources, decisions: {} }), { name: 'cleaning', version: 1 }),
)

interface Cleaning {
  readonly work:
    | { readonly kind: 'choosing'; readonly error?: string }
    | { readonly kind: 'ranking' }
    | { readonly kind: 'ranked'; readonly ranking: CorpusRanking }
  /** Those that score more are left out. */
  readonly threshold: number
  readonly key?: string
}

export const useCleaning = create<Cleaning>(() => ({
  work: { kind: 'choosing' },
  threshold: leastSuspectScore,
}))

export function changeSources(change: Partial<Sources>): void {
  useKept.setState(({ sources }) => ({ sources: { ...sources, ...change } }))
}

export async function rank(): Promise<void> {
  const { model, data, lexicon, lm } = useKept.getState().sources
  const work = { kind: 'ranking' } as const
  useCleaning.setState({ work })
  const next = await request('cleaning/rank', {
    model,
    data: data || undefined,
    lexicon: lexicon || undefined,
    lm: lm || undefined,
  }).then(
    (ranking) => ({ kind: 'ranked', ranking }) as const,
    (error) => ({ kind: 'choosing', error: messageOf(error) }) as const,
  )
  if (useCleaning.getState().work === work)
    useCleaning.setState({ work: next, threshold: leastSuspectScore, key: undefined })
}

export function chooseAnother(): void {
  useCleaning.setState({ work: { kind: 'choosing' } })
  attempt(request('cleaning/stop', {}))
}

/** Starts on the corpus that a run trained on. */
export function cleanRun(folder: string): void {
  goTo({ kind: 'cleaning' })
  const { work } = useCleaning.getState()
  if (work.kind === 'ranked' && work.ranking.run === folder) return
  changeSources({ ...noSources, model: folder })
  void rank()
}

/** A run's own corpus has the run's corrections. Only "keep it as it is" has no place among those. */
export function useDecisions({ data, run }: CorpusRanking): ReadonlyMap<string, Decision> {
  const own = useKept((state) => state.decisions[data])
  const corrections = useCorrections((state) =>
    run && state.folder === run ? state.saved?.utterances : undefined,
  )
  useEffect(() => void (run && loadCorrections(run)), [run])
  return useMemo(() => {
    const ofRun = (corrections ?? []).filter(
      ({ set, excluded, words }) => set === 'train' && (excluded ?? words),
    )
    return new Map<string, Decision>([
      ...(own ?? []),
      ...ofRun.map((correction) => [correction.key, correction] as const),
    ])
  }, [own, corrections])
}

/** Replaces what was decided about an utterance. */
export function decide({ data, run }: CorpusRanking, key: string, decision: Decision): void {
  if (run) void correct(key, { excluded: decision.excluded ?? false, words: decision.words ?? null })
  const own = run ? { excluded: decision.excluded === false ? false : undefined } : decision
  useKept.setState(({ decisions }) => ({
    decisions: { ...decisions, [data]: [...new Map(decisions[data]).set(key, own)] },
  }))
}
