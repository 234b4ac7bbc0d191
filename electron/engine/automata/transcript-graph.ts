// Every way to say a transcript: any of each word's pronunciations, with or without a pause between words.
import { junctionClass, unknownSpeechClass } from '../backend/alignment-kernels.ts'
import { type Skipped, skipped } from '../schema/outcome.ts'
import type { Speller, Spelling } from '../text/speller.ts'
import { type ExpandedGraph, outside, PhoneGraph } from './phone-graph.ts'

/** The label of speech that has no known phones. */
const unknownSpeechLabel = 'spn'

/** Successive frames repeat much the same evidence, so the odds of pauses and pronunciations count several times over. */
const usualLanguageWeight = 5

/** What a phone of the graph stands for. `word` is an index into the transcript, or -1 between words. */
export interface Place {
  readonly word: number
  readonly phone: string
}

export interface TranscriptGraph extends ExpandedGraph {
  readonly status: 'built'
  readonly words: readonly string[]
  /** For each node. */
  readonly places: readonly Place[]
}

/** Lets a path depart from a transcript that may be wrong. Costs are in nats. */
export interface Looseness {
  /** For leaving out a run of words, however long. */
  readonly skipCost: number
  /** For beginning a stretch of speech that the transcript lacks. */
  readonly unknownSpeechCost: number
  /** The sound may stop before the words do. */
  readonly isOpenEnded?: boolean
}

export interface GraphOptions {
  readonly looseness?: Looseness
  /** The search has a score for unknown speech, which then stands for any word that has no spelling. */
  readonly hearsAnySpeech?: boolean
  /** Multiplies the log probabilities of pauses and pronunciations. */
  readonly languageWeight?: number
}

/** A node from which a path may go on, and the log probability of doing so. */
type Way = readonly [node: number, logProb: number]

/** Makes the shorter of two runs of skipped words the better, where the sound cannot tell. */
const costPerSkippedWord = 0.005

const costing = (ways: readonly Way[], cost: number): Way[] =>
  ways.map(([node, logProb]) => [node, logProb - cost])

class TranscriptBuilder {
  readonly graph: PhoneGraph
  readonly places: Place[] = []

  constructor(
    private readonly speller: Speller,
    private readonly looseness: Looseness | undefined,
    private readonly languageWeight: number,
  ) {
    this.graph = new PhoneGraph(speller)
  }

  addWords(spellings: readonly (readonly Spelling[])[]): void {
    const { looseness, graph } = this
    let said: Way[] = [[outside, 0]]
    let skip: Way[] = []
    for (let word = 0; word <= spellings.length; word++) {
      const isLast = word === spellings.length
      const ways = this.addGap([...said, ...skip], word === 0, isLast)
      if (isLast || looseness?.isOpenEnded) {
        for (const [node, logProb] of ways) if (node !== outside) graph.link(node, outside, logProb)
      }
      if (isLast) return
      said = spellings[word].map((spelling) => this.addSpelling(ways, word, spelling))
      if (!looseness) continue
      const goingOn = costing(skip, costPerSkippedWord)
      skip = [this.addNode([...costing(ways, looseness.skipCost), ...goingOn], junctionClass)]
    }
  }

  /** What may stand between two words or at either end. Returns the ways on. */
  private addGap(before: readonly Way[], isFirst: boolean, isLast: boolean): Way[] {
    const ways = this.addPause(before, isFirst, isLast)
    if (!this.looseness) return ways
    const entries = costing([...new Map([...ways, ...before])], this.looseness.unknownSpeechCost)
    return [...ways, this.addNode(entries, unknownSpeechClass, { word: -1, phone: unknownSpeechLabel })]
  }

  private addPause(before: readonly Way[], isFirst: boolean, isLast: boolean): Way[] {
    const { pause, separator, blank, pauseProbability } = this.speller
    // A CTC label brings its own blanks.
    if (blank !== undefined && !isFirst)
      return separator === undefined || isLast ? [...before] : [this.addNode(before, separator)]
    if (pauseProbability === undefined || isFirst || isLast) return [...before, this.addNode(before, pause)]
    return [
      ...costing(before, -this.languageWeight * Math.log(1 - pauseProbability)),
      this.addNode(costing(before, -this.languageWeight * Math.log(pauseProbability)), pause),
    ]
  }

  private addSpelling(before: readonly Way[], word: number, { phones, units, logProb = 0 }: Spelling): Way {
    let ways = costing(before, -this.languageWeight * logProb)
    units.forEach((unit, at) => (ways = [this.addNode(ways, unit, { word, phone: phones[at] })]))
    return ways[0]
  }

  private addNode(before: readonly Way[], unit: number, place?: Place): Way {
    const node = this.graph.add(unit)
    this.places.push(place ?? { word: -1, phone: unit < 0 ? '' : this.speller.units[unit].name })
    for (const [from, logProb] of before) this.graph.link(from, node, logProb)
    return [node, 0]
  }
}

/** A word's spellings; for one that has none, spoken noise if the model or the search has a stand-in. */
function spellingsInTranscript(speller: Speller, word: string, hearsAnySpeech: boolean): readonly Spelling[] {
  const spellings = speller.spell(word)
  const noise = hearsAnySpeech ? unknownSpeechClass : speller.noise
  return spellings.length > 0 || noise === undefined
    ? spellings
    : [{ phones: [unknownSpeechLabel], units: [noise] }]
}

/** `words` are as `readWords` gives them. */
export function transcriptGraph(
  speller: Speller,
  words: readonly string[],
  { looseness, hearsAnySpeech = false, languageWeight = usualLanguageWeight }: GraphOptions = {},
): TranscriptGraph | Skipped {
  const spellings = words.map((word) => spellingsInTranscript(speller, word, hearsAnySpeech))
  const unspelt = spellings.findIndex(({ length }) => length === 0)
  if (unspelt >= 0) return skipped({ kind: 'unknownWord', word: words[unspelt] })
  const builder = new TranscriptBuilder(speller, looseness, languageWeight)
  builder.addWords(spellings)
  return { status: 'built', words, places: builder.places, ...builder.graph.expand() }
}

/** The frames that the quickest path takes, where none passes over a state. Infinity if a word cannot be spelt. */
export function fewestFrames(speller: Speller, words: readonly string[]): number {
  const framesOf = (units: readonly number[]): number =>
    units.reduce((sum, unit) => sum + speller.units[unit].classes.length, 0)
  const quickest = (word: string): number =>
    Math.min(...spellingsInTranscript(speller, word, false).map(({ units }) => framesOf(units)))
  return words.length === 0 ? framesOf([speller.pause]) : words.reduce((sum, word) => sum + quickest(word), 0)
}
