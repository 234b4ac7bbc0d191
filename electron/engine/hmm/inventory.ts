// Chooses HMM states from transcripts alone, so that a network's outputs are fixed before its first alignment.
// A phone has three states. The first may depend on the phone before, the last on the phone after, and the middle
// one on both. Context ends at the word's edge, written #. Rare contexts share their phone's general state.
import type { HmmSet, HmmTopology, HmmUnit } from '../formats/cntk/hmm-set.ts'
import type { Lexicon, Pronunciation } from '../text/lexicon.ts'
import type { HmmConfig } from '../schema/job/search.ts'

export const silenceUnit = 'sil'
const wordEdge = '#'
const statePositions = [0, 1, 2]

const topologies: readonly HmmTopology[] = [
  {
    name: 'phone',
    states: 3,
    probabilities: Float64Array.of(1, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 0.5, 0.5),
  },
  // A long pause may go round again, through breath and noise.
  {
    name: 'silence',
    states: 3,
    probabilities: Float64Array.of(1, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 0.5, 0.5, 0, 0.1, 0, 0.5, 0.4),
  },
]

interface Triphone {
  readonly name: string
  readonly phone: string
  /** The names that its states have if they are its own. */
  readonly ownStates: readonly string[]
}

/** HTK numbers emitting states from 2. */
const stateName = (owner: string, position: number): string => `${owner}_s${position + 2}`

function triphonesOf(phones: Pronunciation): Triphone[] {
  return phones.map((phone, at) => {
    const before = phone === silenceUnit ? '' : `${phones[at - 1] ?? wordEdge}-`
    const after = phone === silenceUnit ? '' : `+${phones[at + 1] ?? wordEdge}`
    const name = before + phone + after
    return { name, phone, ownStates: [before + phone, name, phone + after].map(stateName) }
  })
}

/** Undefined for a phone that the set lacks. */
export function unitsOfPronunciation(hmm: HmmSet, phones: Pronunciation): (number | undefined)[] {
  return triphonesOf(phones).map(({ name }) => hmm.unitIds.get(name))
}

/** The phone that a unit of `hmmSetOf` is a form of. */
export function phonesOfUnits(hmm: HmmSet, lexicon: Lexicon): string[] {
  const phones = hmm.units.map(() => silenceUnit)
  for (const { name, phone } of [...lexicon.entries.values()].flat().flatMap(triphonesOf)) {
    const unit = hmm.unitIds.get(name)
    if (unit !== undefined) phones[unit] = phone
  }
  return phones
}

interface Candidate {
  readonly name: string
  readonly general: string
  count: number
}

function countContexts(lexicon: Lexicon, transcripts: Iterable<readonly string[]>): Candidate[] {
  const wordCounts = new Map<string, number>()
  for (const words of transcripts)
    for (const word of words) wordCounts.set(word, (wordCounts.get(word) ?? 0) + 1)
  const candidates = new Map<string, Candidate>()
  for (const [word, count] of wordCounts) {
    const pronunciations = lexicon.pronunciationsOf(word) ?? []
    for (const { phone, ownStates } of pronunciations.flatMap(triphonesOf)) {
      ownStates.forEach((name, position) => {
        const candidate = candidates.get(name) ?? { name, general: stateName(phone, position), count: 0 }
        candidate.count += count / pronunciations.length
        candidates.set(name, candidate)
      })
    }
  }
  return [...candidates.values()].sort((a, b) => b.count - a.count || (a.name < b.name ? -1 : 1))
}

/** The commonest contexts first, always leaving the general state enough to learn from. */
function chooseOwnStates(candidates: readonly Candidate[], room: number, minExamples: number): Candidate[] {
  const left = new Map<string, number>()
  for (const { general, count } of candidates) left.set(general, (left.get(general) ?? 0) + count)
  const chosen: Candidate[] = []
  for (const { name, general, count } of candidates) {
    const rest = (left.get(general) ?? 0) - count
    if (chosen.length >= room || Math.min(count, rest) < minExamples) continue
    chosen.push({ name, general, count })
    left.set(general, rest)
  }
  return chosen
}

/** The names of the states, phone by phone. Silence has the first three. */
export function chooseStates(
  lexicon: Lexicon,
  transcripts: Iterable<readonly string[]>,
  { maxStates, minExamples }: Pick<HmmConfig, 'maxStates' | 'minExamples'>,
): string[] {
  const general = [...new Set([silenceUnit, ...lexicon.phones])].flatMap((phone) =>
    statePositions.map((position) => stateName(phone, position)),
  )
  const own = chooseOwnStates(countContexts(lexicon, transcripts), maxStates - general.length, minExamples)
  return general.flatMap((name) => [
    name,
    ...own.filter((state) => state.general === name).map((state) => state.name),
  ])
}

/** Units for silence and for every word of `lexicon`, but for phones that `senones` has no states of. */
export function hmmSetOf(lexicon: Lexicon, senones: readonly string[]): HmmSet {
  const senoneIds = new Map(senones.map((name, id) => [name, id]))
  const physicalIds = new Map<string, number>()
  const units: HmmUnit[] = []
  const unitIds = new Map<string, number>()
  for (const { name, phone, ownStates } of [[silenceUnit], ...[...lexicon.entries.values()].flat()].flatMap(
    triphonesOf,
  )) {
    const states = ownStates.map(
      (state, position) => senoneIds.get(state) ?? senoneIds.get(stateName(phone, position)),
    )
    if (!states.every((id) => id !== undefined)) continue
    const id =
      physicalIds.get(states.join()) ??
      units.push({ name, topology: Number(phone === silenceUnit), senones: states }) - 1
    physicalIds.set(states.join(), id)
    unitIds.set(name, id)
  }
  return { senones, topologies, units, unitIds }
}
