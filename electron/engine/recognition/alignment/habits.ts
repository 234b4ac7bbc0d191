// What alignments say about speech besides its sound: how long states last, how often people pause, and which of a
// word's pronunciations they use.
import type { HmmModel } from '../../hmm/model.ts'
import { pronunciationKey } from '../../hmm/speller.ts'
import { firstTransitions } from '../../hmm/topologies.ts'
import type { HmmData } from '../../schema/run/hmm.ts'
import type { Speller } from '../../text/speller.ts'
import type { Alignment } from './align.ts'

/** The topology's own transitions count as this many frames, so that a rare phone keeps every move. */
const priorFrames = 10

export class HabitCounts {
  /** For each phone, laid out as its transitions are. */
  private readonly moves: number[][]
  private readonly pronunciations = new Map<string, [word: string, phones: string, count: number]>()
  // One of each to begin with, so that neither is ever impossible.
  private gaps = 2
  private pauses = 1

  constructor(
    private readonly hmm: HmmModel,
    private readonly speller: Speller,
  ) {
    this.moves = firstTransitions(hmm.topology, hmm.phones).map((probabilities) =>
      probabilities.map((probability) => priorFrames * probability),
    )
  }

  add({ phones, classes, words }: Alignment): void {
    const { states, phoneOfClass, stateOfClass } = this.hmm
    const said = words.map((): number[] => [])
    phones.forEach(({ word, start, end }, at) => {
      const phone = phoneOfClass[classes[start]]
      for (let frame = start; frame < end; frame++) {
        const to = frame + 1 < end ? stateOfClass[classes[frame + 1]] : states
        this.moves[phone][(stateOfClass[classes[frame]] + 1) * (states + 1) + to]++
      }
      if (word < 0) return
      if (word > 0 && said[word].length === 0) {
        this.gaps++
        this.pauses += Number(phones[at - 1].word < 0)
      }
      said[word].push(phone)
    })
    words.forEach((word, at) => {
      if (this.speller.spell(word).length < 2) return
      const key = pronunciationKey(this.hmm, word, said[at])
      this.pronunciations.set(key.join('\n'), [
        ...key,
        1 + (this.pronunciations.get(key.join('\n'))?.[2] ?? 0),
      ])
    })
  }

  estimate(): Pick<HmmData, 'transitions' | 'pauseProbability' | 'pronunciations'> {
    const width = this.hmm.states + 1
    const transitions = this.moves.map((counts) =>
      counts.map((count, at) => {
        const row = counts.slice(at - (at % width), at - (at % width) + width)
        return count / row.reduce((sum, each) => sum + each)
      }),
    )
    return {
      transitions,
      pauseProbability: this.pauses / this.gaps,
      pronunciations: [...this.pronunciations.values()],
    }
  }
}
