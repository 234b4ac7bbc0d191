// Word errors as NIST's sclite counts them, with bootstrap intervals (Bisani and Ney 2004).
import { foldCase, type Lexicon } from '../text/lexicon.ts'
import { randomFrom } from '../backend/random.ts'
import type {
  ErrorCounts,
  ErrorRate,
  ErrorRateDifference,
  UtteranceErrors,
  WordPair,
} from '../schema/job/search.ts'
import { countOf } from '../schema/quantities.ts'
import { quoted } from '../formats/io/text.ts'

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

const [paired, inserted, deleted] = [0, 1, 2]

/** The cheapest alignment, with ties broken as sclite breaks them. By default case is ignored. */
export function alignWords(
  reference: readonly string[],
  hypothesis: readonly string[],
  formOf: WordForm = foldCase,
): WordPair[] {
  const [said, heard] = [reference, hypothesis].map((words) => words.map(formOf))
  // For each prefix of the reference against each prefix of the hypothesis, the last move of their best alignment.
  const moves = [new Uint8Array(heard.length + 1).fill(inserted)]
  let costs = Int32Array.from(moves[0], (_, insertions) => insertions * gapCost)
  for (const word of said) {
    const above = costs
    const row = new Uint8Array(heard.length + 1).fill(deleted)
    costs = above.map((cost) => cost + gapCost)
    for (let at = 1; at <= heard.length; at++) {
      const pairing = above[at - 1] + (heard[at - 1] === word ? 0 : substitutionCost)
      const inserting = costs[at - 1] + gapCost
      costs[at] = Math.min(pairing, inserting, costs[at])
      row[at] = costs[at] === pairing ? paired : costs[at] === inserting ? inserted : deleted
    }
    moves.push(row)
  }
  const pairs: WordPair[] = []
  for (let [row, at] = [said.length, heard.length]; row > 0 || at > 0;) {
    const move = moves[row][at]
    if (move === inserted) pairs.push(['', hypothesis[--at]])
    else if (move === deleted) pairs.push([reference[--row], ''])
    else pairs.push(said[--row] === heard[--at] ? [reference[row]] : [reference[row], hypothesis[at]])
  }
  return pairs.reverse()
}

export function countsOf(pairs: readonly WordPair[]): ErrorCounts {
  const errors = pairs.filter((pair) => pair.length > 1)
  const insertions = errors.filter(([said]) => said === '').length
  const deletions = errors.filter(([, heard]) => heard === '').length
  const substitutions = errors.length - insertions - deletions
  return { words: pairs.length - insertions, errors: errors.length, substitutions, deletions, insertions }
}

/** By default case is ignored, as in sclite. */
export function countErrors(
  reference: readonly string[],
  hypothesis: readonly string[],
  formOf?: WordForm,
): ErrorCounts {
  return countsOf(alignWords(reference, hypothesis, formOf))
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

/** `unfinished` are the keys whose search failed, for a set in which not every utterance has a transcript. */
export function notesOnFailures(
  utterances: readonly UtteranceErrors[],
  unfinished: readonly string[] = utterances
    .filter(({ failure }) => failure === 'search')
    .map(({ key }) => key),
): string[] {
  const unread = utterances.filter(({ failure }) => failure === 'unreadable')
  return [
    unread.length > 0 &&
      `The error rate counts ${countOf(sumErrors(unread).words, 'word')} of ${countOf(unread.length, 'unreadable recording')} as deleted.`,
    unfinished.length > 0 &&
      `The search reached no end in ${countOf(unfinished.length, 'utterance')}, such as ${quoted(unfinished[0])}, so ` +
        'the text there is only a beginning. A wider beam may help, unless the sound is too short for any word.',
  ].filter((note) => note !== false)
}

export function describeDifference({ difference, interval }: ErrorRateDifference): string {
  const verdict = interval[0] <= 0 && interval[1] >= 0 ? ', which chance can explain' : ''
  return `${difference > 0 ? '+' : ''}${difference.toFixed(2)} points (paired ${describeInterval(interval)})${verdict}`
}
