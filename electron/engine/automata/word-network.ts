// The prefix tree that the decoder searches; native/cpu/speech/decoding/word_network.h describes its use.
import { packageVersion } from '../formats/io/installation.ts'
import type { WordNetwork } from '../backend/word-search.ts'
import { cached } from '../formats/io/cached.ts'
import { floatList, intList } from '../formats/io/number-list.ts'
import type { Speller } from '../text/speller.ts'
import { isSpoken } from './language-model.ts'
import { type Entry, offsetsOf, remembered } from './phone-models.ts'
import { WordEdges } from './word-edges.ts'

export interface Vocabulary {
  readonly network: WordNetwork
  /** The words that cannot be spelt, and so are never recognised. */
  readonly unspelt: readonly string[]
}

interface Pronunciation {
  /** -1 for a pause or separator. */
  readonly word: number
  readonly path: readonly number[]
  readonly logProb: number
}

type Way = readonly [node: number, model: number]
type Door = readonly [firstBranch: number, endBranch: number]

function inTreeOrder({ path: a }: Pronunciation, { path: b }: Pronunciation): number {
  for (let at = 0; at < a.length && at < b.length; at++) if (a[at] !== b[at]) return a[at] - b[at]
  return a.length - b.length
}

const byFirstFrame = (a: Entry, b: Entry): number => a.emitted - b.emitted || a.logProb - b.logProb

/** A node is a run of sorted pronunciations that agree as far as its depth. */
interface Run {
  readonly first: number
  readonly end: number
  readonly depth: number
}

class TreeBuilder {
  private readonly runs: Run[] = []
  private readonly nodes: number[] = []
  private readonly branches = intList()
  private readonly branchLogProb = floatList()
  private readonly fillerDoors = new Map<number, Door>()
  private readonly wordDoors = new Map<string, Door>()
  private readonly rootCount: number

  /** Nodes are numbered level by level, so the roots come first and a node's children stand in a row. */
  constructor(
    private readonly edges: WordEdges,
    private readonly pronunciations: Pronunciation[],
  ) {
    // Words that begin with one context stand together, so that a door's words are a run too.
    const contextOf = ({ path }: Pronunciation): number => edges.roots[path[0]].context
    pronunciations.sort((a, b) => contextOf(a) - contextOf(b) || inTreeOrder(a, b))
    this.split(0, pronunciations.length, 0)
    this.rootCount = this.runs.length
    for (let node = 0; node < this.runs.length; node++) {
      const { first, end, depth } = this.runs[node]
      let endOwn = first
      while (endOwn < end && pronunciations[endOwn].path.length === depth + 1) endOwn++
      const firstChild = this.runs.length
      this.split(endOwn, end, depth + 1)
      const children = this.runs
        .slice(firstChild)
        .map((_, at): Way => [firstChild + at, this.stepOf(firstChild + at)])
      this.nodes.push(...this.addDoor(children), first, endOwn, end)
    }
  }

  private split(from: number, to: number, depth: number): void {
    const stepAt = (at: number): number => this.pronunciations[at].path[depth]
    for (let first = from, end = from; first < to; first = end) {
      while (end < to && stepAt(end) === stepAt(first)) end++
      this.runs.push({ first, end, depth })
    }
  }

  private stepOf(node: number): number {
    const { first, depth } = this.runs[node]
    return this.pronunciations[first].path[depth]
  }

  private addDoor(ways: readonly Way[]): Door {
    const first = this.branchLogProb.length
    const branches: { node: number; entry: Entry }[] = []
    for (const [node, model] of ways)
      for (const entry of this.edges.models.entries[model]) branches.push({ node, entry })
    branches.sort((a, b) => byFirstFrame(a.entry, b.entry))
    let endOfLike = 0
    for (const { node, entry } of branches) {
      while (endOfLike < branches.length && byFirstFrame(branches[endOfLike].entry, entry) === 0) endOfLike++
      for (const field of [node, entry.state, entry.emitted, first + endOfLike]) this.branches.push(field)
      this.branchLogProb.push(entry.logProb)
    }
    return [first, this.branchLogProb.length]
  }

  private wordDoor(left: number, right: number): Door {
    return remembered(this.wordDoors, `${left} ${right}`, () => {
      const ways: Way[] = []
      for (let node = 0; node < this.rootCount; node++) {
        const { context, models } = this.edges.roots[this.stepOf(node)]
        if (context === right) ways.push([node, models[left]])
      }
      return this.addDoor(ways)
    })
  }

  addFiller(unit: number, logProb: number): void {
    const at = this.pronunciations.push({ word: -1, path: [], logProb }) - 1
    this.fillerDoors.set(unit, this.addDoor([[this.nodes.length / 5, this.edges.fillerModel(unit)]]))
    this.nodes.push(0, 0, at, at + 1, at + 1)
  }

  /** For each context with which some word begins, a node that spans those words. */
  private addDoorNodes(): Map<number, number> {
    const rootsOf = new Map<number, Run[]>()
    for (let node = 0; node < this.rootCount; node++)
      remembered(rootsOf, this.edges.roots[this.stepOf(node)].context, () => []).push(this.runs[node])
    return new Map(
      Array.from(rootsOf, ([context, roots]) => {
        const [{ first }, { end }] = [roots[0], roots[roots.length - 1]]
        return [context, this.nodes.push(0, 0, first, first, end) / 5 - 1]
      }),
    )
  }

  build(): WordNetwork {
    const { junctions, models } = this.edges
    const doorNodes = this.addDoorNodes()
    const doors = junctions.map(({ left, rights, filler }) =>
      [
        { range: this.fillerDoors.get(filler ?? -1) ?? [0, 0], node: -1 },
        ...rights.map((right) => ({ range: this.wordDoor(left, right), node: doorNodes.get(right) ?? -1 })),
      ].filter(({ range: [first, end] }) => first < end),
    )
    return {
      ...models.tables(),
      nodes: Int32Array.from(this.nodes),
      firstFiller: this.runs.length,
      branches: this.branches.view(),
      branchLogProb: this.branchLogProb.view(),
      wordOf: Int32Array.from(this.pronunciations, ({ word }) => word),
      pronunciationLogProb: Float32Array.from(this.pronunciations, ({ logProb }) => logProb),
      firstDoor: offsetsOf(doors.map(({ length }) => length)),
      mayEnd: Int32Array.from(junctions, ({ mayEnd }) => Number(mayEnd)),
      doors: Int32Array.from(doors.flat().flatMap(({ range }) => range)),
      doorNode: Int32Array.from(doors.flat(), ({ node }) => node),
    }
  }
}

function buildVocabulary(speller: Speller, words: readonly string[]): Vocabulary {
  const { pause, separator, pauseProbability } = speller
  // Every word pays for having no pause after it, and a pause makes up the difference.
  const [withPause, withoutPause] =
    pauseProbability === undefined ? [0, 0] : [pauseProbability, 1 - pauseProbability].map(Math.log)
  const edges = new WordEdges(speller)
  const pronunciations: Pronunciation[] = []
  const unspelt: string[] = []
  words.forEach((name, word) => {
    if (!isSpoken(name)) return
    const spellings = speller.spell(name)
    if (spellings.length === 0) unspelt.push(name)
    for (const { units, logProb = 0 } of spellings) {
      if (units.every((unit) => unit === pause)) continue
      pronunciations.push({ word, path: edges.pathOf(units), logProb: logProb + withoutPause })
    }
  })
  const tree = new TreeBuilder(edges, pronunciations)
  tree.addFiller(pause, withPause - withoutPause)
  if (separator !== undefined) tree.addFiller(separator, 0)
  return { network: tree.build(), unspelt }
}

/** A smaller vocabulary is built in no time. */
const leastWordsToCache = 10_000

/** `words` are a language model's. */
export function vocabularyOf(speller: Speller, words: readonly string[]): Vocabulary {
  const build = (): Vocabulary => buildVocabulary(speller, words)
  if (!speller.identity || words.length < leastWordsToCache) return build()
  return cached('vocabularies-1', [packageVersion(), speller.identity, words.join('\n')], build)
}
