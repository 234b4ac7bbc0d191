// The denominator's phone language model: a trigram, with the most telling 4-gram histories split off.
// It is not smoothed, so only phone triples that training has seen get an arc, which keeps the graph small.
import { z } from 'zod'

/** Stands before an utterance's first phone, and after its last. */
export const boundary = -1

const Phone = z.int().min(boundary)

/** The first history is an utterance's start. */
export const PhoneCounts = z.array(
  z.object({ history: z.array(Phone).min(2).max(3), followers: z.array(z.tuple([Phone, z.int().min(1)])) }),
)
export type PhoneCounts = z.output<typeof PhoneCounts>

type Followers = Map<number, number>
const keyOf = (history: readonly number[]): string => history.join()

function logLikelihoodOf(followers: Followers): number {
  let [total, sum] = [0, 0]
  for (const count of followers.values()) {
    total += count
    if (count > 0) sum += count * Math.log(count)
  }
  return total > 0 ? sum - total * Math.log(total) : 0
}

/** `lengthOf` says how many of the last three phones make the history. */
function countAfter(
  utterances: readonly (readonly number[])[],
  lengthOf: (lastThree: readonly number[]) => number,
): Map<string, Followers> {
  const counts = new Map<string, Followers>()
  for (const phones of utterances) {
    const padded = [boundary, boundary, boundary, ...phones, boundary]
    for (let at = 3; at < padded.length; at++) {
      const lastThree = padded.slice(at - 3, at)
      const key = keyOf(lastThree.slice(-lengthOf(lastThree)))
      const followers = counts.get(key) ?? new Map<number, number>()
      counts.set(key, followers.set(padded[at], (followers.get(padded[at]) ?? 0) + 1))
    }
  }
  return counts
}

/** Keeps the `longHistories` histories of three phones that raise the utterances' likelihood most. */
export function countPhones(utterances: readonly (readonly number[])[], longHistories: number): PhoneCounts {
  const short = countAfter(utterances, () => 2)
  const gains = [...countAfter(utterances, () => 3)].map(([key, own]) => {
    const shared = short.get(key.slice(key.indexOf(',') + 1)) ?? own
    const rest = new Map([...shared].map(([phone, count]) => [phone, count - (own.get(phone) ?? 0)]))
    return { key, gain: logLikelihoodOf(own) + logLikelihoodOf(rest) - logLikelihoodOf(shared) }
  })
  // One that predicts just as its last two phones do gains only rounding errors.
  const useful = gains.filter(({ gain }) => gain > 1e-6).sort((a, b) => b.gain - a.gain)
  const kept = new Set(useful.slice(0, longHistories).map(({ key }) => key))
  return Array.from(
    countAfter(utterances, (lastThree) => (kept.has(keyOf(lastThree)) ? 3 : 2)),
    ([key, followers]) => ({ history: key.split(',').map(Number), followers: [...followers] }),
  )
}

export interface PhoneStep {
  /** The next state; -1 at the utterance's end. */
  readonly to: number
  readonly logProb: number
}

/** A state for each history. State 0 is the start. */
export class PhoneModel {
  readonly phonesSeen: number
  /** Each state's share of the phones in training. */
  readonly shares: Float64Array
  /** By state, and then by the next phone. */
  readonly steps: readonly ReadonlyMap<number, PhoneStep>[]
  private readonly states: ReadonlyMap<string, number>

  constructor(readonly counts: PhoneCounts) {
    this.states = new Map(counts.map(({ history }, state) => [keyOf(history), state]))
    const totals = counts.map(({ followers }) => followers.reduce((sum, [, count]) => sum + count, 0))
    this.phonesSeen = totals.reduce((sum, total) => sum + total, 0)
    this.shares = Float64Array.from(totals, (total) => total / this.phonesSeen)
    this.steps = counts.map(({ history, followers }, state) => {
      const stepOf = ([phone, count]: readonly [number, number]): [number, PhoneStep] => [
        phone,
        {
          to: phone === boundary ? -1 : (this.stateAfter([...history, phone]) ?? -1),
          logProb: Math.log(count / totals[state]),
        },
      ]
      return new Map(followers.map(stepOf))
    })
  }

  /** Undefined if training never had the last two of these phones in a row. */
  stateAfter(phones: readonly number[]): number | undefined {
    return this.states.get(keyOf(phones.slice(-3))) ?? this.states.get(keyOf(phones.slice(-2)))
  }
}
