// Word errors as NIST's sclite counts them, with bootstrap intervals (Bisani and Ney 2004).
import { foldCase, type Lexicon } from '../text/lexicon.ts'
import { randomFrom } from '../backend/random.ts'
import type { ErrorCounts, ErrorRate, ErrorRateDifference } from '../schema/job/search.ts'

/** sclite's costs. They can choose an alignment with more errors than the plain edit distance. */
const substitutionCost = 4
const gapCost = 3
const resamples = 2000

/** Words are equal for scoring if this gives them the same form. */
export type WordForm = (word: string) => string

/** Makes words with the same set of pronunciations equal. */
export function homophoneForm(lexicon: Lexicon): WordForm {
  return (word) => {
    const pronunciations = lexicon.pronunciationsOf(word)?.map((phones) => phones.join(' '))
    // A word holds no space, so this cannot be taken for one.
    return pronunciations ? ` ${pronunciations.sort().join('\n')}` : foldCase(word)
  }
}

/** By default case is ignored, as in sclite. */
export function countErrors(
  reference: readonly string[],
  hypothesis: readonly string[],
  formOf: WordForm = foldCase,
): ErrorCounts {
  const heard = hypothesis.map(formOf)
  // For the reference so far against each prefix of the hypothesis: the best alignment's cost and substitutions.
  let costs = Int32Array.from({ length: heard.length + 1 }, (_, insertions) => insertions * gapCost)
  let swaps = new Int32Array(heard.length + 1)
  for (const said of reference.map(formOf)) {
    const [costsAbove, swapsAbove] = [costs, swaps]
    costs = costsAbove.map((cost) => cost + gapCost)
    swaps = swapsAbove.slice()
    for (let at = 1; at <= heard.length; at++) {
      const differs = Number(heard[at - 1] !== said)
      const paired = costsAbove[at - 1] + differs * substitutionCost
      const inserted = costs[at - 1] + gapCost
      if (paired <= Math.min(inserted, costs[at])) {
        costs[at] = paired
        swaps[at] = swapsAbove[at - 1] + differs
      } else if (inserted <= costs[at]) {
        costs[at] = inserted
        swaps[at] = swaps[at - 1]
      }
    }
  }
  const substitutions = swaps[heard.length]
  const gaps = (costs[heard.length] - substitutions * substitutionCost) / gapCost
  const deletions = (gaps + reference.length - heard.length) / 2
  return {
    words: reference.length,
    errors: substitutions + gaps,
    substitutions,
    deletions,
    insertions: gaps - deletions,
  }
}

type Tally = Pick<ErrorCounts, 'words' | 'errors'>

/** With no reference words at all, each error counts as 100%. */
const percentOf = ({ errors, words }: Tally): number => (100 * errors) / Math.max(1, words)

export function sumErrors(utterances: readonly ErrorCounts[]): ErrorCounts & { wer: number } {
  const sum = (field: keyof ErrorCounts): number =>
    utterances.reduce((total, counts) => total + counts[field], 0)
  const total = {
    words: sum('words'),
    errors: sum('errors'),
    substitutions: sum('substitutions'),
    deletions: sum('deletions'),
    insertions: sum('insertions'),
  }
  return { ...total, wer: percentOf(total) }
}

/** The middle 95% of the error rate over utterances drawn with replacement. The draws are always the same. */
function bootstrapInterval(utterances: readonly Tally[]): [number, number] {
  const random = randomFrom(0)
  const rates = new Float64Array(resamples).map(() => {
    const total = { words: 0, errors: 0 }
    for (let draw = 0; draw < utterances.length; draw++) {
      const { words, errors } = utterances[random(utterances.length)]
      total.words += words
      total.errors += errors
    }
    return percentOf(total)
  })
  rates.sort()
  const tail = resamples * 0.025
  return [rates[tail], rates[resamples - 1 - tail]]
}

export function errorRate(utterances: readonly ErrorCounts[]): ErrorRate {
  return { ...sumErrors(utterances), interval: bootstrapInterval(utterances) }
}

/** `system` less `baseline`, which list the same utterances in the same order. Negative is better. */
export function compareErrorRates(
  system: readonly ErrorCounts[],
  baseline: readonly ErrorCounts[],
): ErrorRateDifference {
  if (system.length !== baseline.length) {
    throw new RangeError(
      `A paired comparison needs the same utterances, not ${system.length} and ${baseline.length}.`,
    )
  }
  return {
    difference: sumErrors(system).wer - sumErrors(baseline).wer,
    interval: bootstrapInterval(
      system.map(({ words, errors }, index) => ({ words, errors: errors - baseline[index].errors })),
    ),
  }
}

const describeInterval = ([low, high]: readonly number[]): string =>
  `95% interval ${low.toFixed(2)} to ${high.toFixed(2)}`

export function describeErrorRate({
  wer,
  interval,
  words,
  substitutions,
  deletions,
  insertions,
}: ErrorRate): string {
  const kinds = `${substitutions} substituted, ${deletions} deleted and ${insertions} inserted, of ${words} words`
  return `WER ${wer.toFixed(2)}% (${describeInterval(interval)}; ${kinds})`
}

export function describeDifference({ difference, interval }: ErrorRateDifference): string {
  const verdict = interval[0] <= 0 && interval[1] >= 0 ? ', which chance can explain' : ''
  return `${difference > 0 ? '+' : ''}${difference.toFixed(2)} points (paired ${describeInterval(interval)})${verdict}`
}
