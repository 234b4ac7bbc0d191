// The prefix tree that the decoder searches; native/cpu/speech/beam_search.h describes its use.
import type { NgramModel } from '../formats/arpa.ts'
import { groupBy } from '../formats/word-lattice.ts'
import { GraphBuilder, type Instance } from './graph-builder.ts'
import { isSpoken } from './language-model.ts'
import type { WordNetwork } from '../backend/search-kernels.ts'
import type { Speller } from '../text/speller.ts'

/** What an exit of the tree has said. `word` indexes the language model's words; -1 is a pause or separator. */
export interface TreePronunciation {
  readonly word: number
  readonly units: readonly number[]
}

export interface Vocabulary {
  readonly network: WordNetwork
  readonly pronunciations: readonly TreePronunciation[]
  /** The language model's words that cannot be spelt, and so are never recognised. */
  readonly unspelt: readonly string[]
}

interface Branch {
  readonly instance: Instance
  readonly children: Map<number, Branch>
}

const afterWord = 0
const afterFiller = 1
const afterClass = (id: number): number => id + 2

class TreeBuilder {
  private readonly graph = new GraphBuilder()
  private readonly roots = new Map<number, Branch>()
  /** By instance. */
  private readonly lookAhead: number[] = []
  private readonly leaves: Instance[] = []
  readonly pronunciations: TreePronunciation[] = []

  constructor(private readonly speller: Speller) {}

  addWord(word: number, units: readonly number[], logProb: number): void {
    let parent: Branch | undefined
    for (const unit of units) {
      const siblings = parent?.children ?? this.roots
      let branch = siblings.get(unit)
      if (!branch) {
        branch = { instance: this.graph.add(this.speller.units[unit]), children: new Map() }
        siblings.set(unit, branch)
        this.graph.connect(parent?.instance.exits ?? [], branch.instance)
      }
      const { id } = branch.instance
      this.lookAhead[id] = Math.max(this.lookAhead[id] ?? -Infinity, logProb)
      parent = branch
    }
    if (!parent) return
    this.leaves.push(parent.instance)
    this.pronunciations.push({ word, units })
  }

  private addFiller(unit: number): Instance {
    const instance = this.graph.add(this.speller.units[unit])
    this.lookAhead[instance.id] = 0
    this.leaves.push(instance)
    this.pronunciations.push({ word: -1, units: [unit] })
    return instance
  }

  build(): WordNetwork {
    const { classOf, instanceOf } = this.graph
    const { pause, separator, blank } = this.speller
    const wordEntries = [...this.roots.values()].flatMap(({ instance }) => instance.entries)
    const pauseEntries = this.addFiller(pause).entries
    const fillerEntries = separator === undefined ? pauseEntries : this.addFiller(separator).entries
    const hasSeparator = separator !== undefined

    const entries = [
      ...wordEntries.map((port) => ({
        ...port,
        barred: hasSeparator ? afterWord : afterClass(classOf[port.state]),
      })),
      // Without a separator, the blanks that end a CTC word already are its pause.
      ...(hasSeparator || blank === undefined ? fillerEntries : []).map((port) => ({
        ...port,
        barred: afterFiller,
      })),
    ]
    const entryClasses = new Set(hasSeparator ? [] : wordEntries.map(({ state }) => classOf[state]))
    const exits = this.leaves.flatMap((instance, pronunciation) =>
      instance.exits.map((port) => {
        const { word, units } = this.pronunciations[pronunciation]
        const last = classOf[port.state]
        const context = word < 0 ? afterFiller : entryClasses.has(last) ? afterClass(last) : afterWord
        return { ...port, fields: [pronunciation, word, context, Number(word < 0 && units[0] === separator)] }
      }),
    )
    const { starts: firstExit, order } = groupBy(
      Int32Array.from(exits, ({ state }) => state),
      classOf.length,
    )
    const sortedExits = Array.from(order, (exit) => exits[exit])
    return {
      graph: this.graph.build([...wordEntries, ...pauseEntries]),
      unitOf: Int32Array.from(instanceOf),
      lookAhead: Float32Array.from(instanceOf, (instance) => this.lookAhead[instance]),
      entries: Int32Array.from(entries.flatMap(({ state, barred }) => [state, barred])),
      entryLogProb: Float32Array.from(entries, ({ logProb }) => logProb),
      firstExit,
      exits: Int32Array.from(sortedExits.flatMap(({ fields }) => fields)),
      exitLogProb: Float32Array.from(sortedExits, ({ logProb }) => logProb),
    }
  }
}

/** Kept finite, so that a word which only a longer n-gram allows is not ruled out at its first frame. */
const leastLookAhead = -20

export function buildVocabulary(speller: Speller, lm: NgramModel): Vocabulary {
  const tree = new TreeBuilder(speller)
  const unspelt: string[] = []
  lm.words.forEach((word, id) => {
    if (!isSpoken(word)) return
    const spellings = speller.spell(word)
    if (spellings.length === 0) unspelt.push(word)
    for (const { units } of spellings) {
      const isSilent = units.every((unit) => unit === speller.pause)
      if (!isSilent) tree.addWord(id, units, Math.max(leastLookAhead, lm.orders[0].logProbs[id]))
    }
  })
  return { network: tree.build(), pronunciations: tree.pronunciations, unspelt }
}
