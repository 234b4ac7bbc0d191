/** A transcript against the words that the model would choose. */
export interface Rehearing {
  readonly key: string
  readonly said: readonly string[]
  readonly heard: readonly string[]
  /** By how much the model prefers what it heard, in nats. Hard speech has a high loss but a small margin. */
  readonly margin: number
}

const mostWordsQuoted = 8

function quote(words: readonly string[]): string {
  return `“${words.slice(0, mostWordsQuoted).join(' ')}${words.length > mostWordsQuoted ? ' …' : ''}”`
}

/** What differs, less the words that both begin and end with. */
export function describeRehearing({ said, heard }: Rehearing): string {
  const shorter = Math.min(said.length, heard.length)
  let [before, after] = [0, 0]
  while (before < shorter && said[before] === heard[before]) before++
  while (before + after < shorter && said.at(-1 - after) === heard.at(-1 - after)) after++
  const [own, other] = [said, heard].map((words) => words.slice(before, words.length - after))
  if (own.length === 0)
    return `The model hears ${quote(other)} ${before === 0 ? 'at the start' : `after ${quote([said[before - 1]])}`}, which the transcript lacks`
  return other.length === 0
    ? `The model does not hear ${quote(own)}`
    : `The model hears ${quote(other)} for ${quote(own)}`
}

/** A margin of this many nats is within what any model gets wrong. */
const leastUnit = 2

/** The margin that counts as one deviation. Most margins are 0, so their median would say nothing. */
export function marginUnit(rehearings: readonly Rehearing[]): number {
  return Math.max(
    leastUnit,
    (2 * rehearings.reduce((sum, { margin }) => sum + margin, 0)) / rehearings.length,
  )
}
