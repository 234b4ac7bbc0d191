// A run on a sliver of its corpus would end as a success, so it is refused.
import { quoted } from '../formats/io/text.ts'
import { countOf, formatCount } from '../schema/quantities.ts'
import type { CorpusRequest, SkippedUtterance, UtteranceInfo } from './corpus-types.ts'

const mostReasons = 4

interface Surveyed {
  readonly request: CorpusRequest
  readonly utterances: readonly UtteranceInfo[]
  readonly skipped: readonly SkippedUtterance[]
  idOf(key: string): { readonly key: string }
}

/** A line for each of the commonest causes, with its count and an example. */
function describeCauses(skipped: readonly SkippedUtterance[]): string {
  const byCause = new Map<string, { first: SkippedUtterance; count: number }>()
  for (const one of skipped) {
    const cause = one.cause?.kind ?? one.reason
    const { first = one, count = 0 } = byCause.get(cause) ?? {}
    byCause.set(cause, { first, count: count + 1 })
  }
  return [...byCause.values()]
    .sort((a, b) => b.count - a.count)
    .slice(0, mostReasons)
    .map(({ first, count }) => `  ${formatCount(count)} like ${quoted(first.key)}, which ${first.reason}\n`)
    .join('')
}

/**
 * Why a corpus cannot be trained on; undefined if it can. `alsoSkipped` are losses that the corpus does not know of. An
 * utterance counts once, however many copies it has, and one that the user has excluded is no loss.
 */
export function whyTooFewAreLeft(
  corpus: Surveyed,
  alsoSkipped: readonly SkippedUtterance[] = [],
): string | undefined {
  const all = [...alsoSkipped, ...corpus.skipped]
  const skippedKeys = new Set(all.map(({ key }) => key))
  const usable = new Set(
    corpus.utterances.flatMap(({ key }) => (skippedKeys.has(key) ? [] : corpus.idOf(key).key)),
  )
  const lost = new Map<string, SkippedUtterance>()
  for (const one of all) {
    const { key } = corpus.idOf(one.key)
    const counts = usable.size === 0 || one.cause?.kind !== 'excluded'
    if (counts && !usable.has(key) && !lost.has(key)) lost.set(key, { ...one, key })
  }
  const listed = usable.size + lost.size
  if (usable.size > 0 && lost.size <= corpus.request.reader.maxSkippedShare * listed) return undefined
  const causes = describeCauses([...lost.values()])
  return usable.size === 0
    ? `None of the ${countOf(listed, 'utterance')} can be used:\n${causes}"latticework check" lists them all.`
    : `${formatCount(lost.size)} of ${formatCount(listed)} utterances cannot be used:\n${causes}Mend them, or raise reader.maxSkippedShare.`
}
