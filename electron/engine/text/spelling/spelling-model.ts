// Guesses pronunciations with a joint-sequence model: the likeliest strings of graphones that spell the word.
import { withoutStress } from '../stress.ts'
import { estimateNgram, type GraphoneNgram } from './graphone-ngram.ts'
import { type Graphones, lettersOf } from './graphones.ts'

const order = 8
const beamSize = 40
/** A path this much less likely than the best so far is dropped. */
const beamRatio = 1e-5
const mostGuesses = 3
/** Of the best guess's probability. */
const leastShare = 0.2

interface Path {
  readonly node: number
  /** Against the best path one letter earlier. */
  readonly weight: number
  readonly before?: Path
}

export class SpellingModel {
  private readonly kinds: Graphones['kinds']
  private readonly ngram: GraphoneNgram
  /** Each letter's first graphone, and the one after its last. */
  private readonly ranges = new Map<string, [number, number]>()

  constructor({ kinds, text }: Graphones) {
    this.kinds = kinds
    // Words are read from the end, since an ending says more about what precedes it than the reverse.
    this.ngram = estimateNgram(Int32Array.from(text).reverse(), kinds.length + 1, order)
    kinds.forEach(([letter], index) =>
      this.ranges.set(letter, [this.ranges.get(letter)?.[0] ?? index + 1, index + 2]),
    )
  }

  /** Best first, with natural log probabilities against the best. Empty if the lexicon never uses one of the letters. */
  guess(word: string): { phones: string[]; logProb: number }[] {
    // Accents and punctuation that the lexicon lacks are passed over.
    const letters = lettersOf(word).filter((letter) => this.ranges.has(letter) || /\p{L}/u.test(letter))
    let paths: Path[] = [{ node: 1, weight: 1 }]
    for (const letter of letters.reverse()) {
      const range = this.ranges.get(letter)
      if (!range) return []
      paths = this.extend(paths, ...range)
    }
    // Many paths give the same sounds, so their weights add up. The best of them places the stress.
    const guesses = new Map<string, { phones: string[]; weight: number }>()
    for (const path of this.extend(paths, 0, 1)) {
      const phones = this.phonesOf(path)
      const sounds = phones.map(withoutStress).join(' ')
      const known = guesses.get(sounds)
      if (known) known.weight += path.weight
      else if (phones.length > 0) guesses.set(sounds, { phones, weight: path.weight })
    }
    const ranked = [...guesses.values()].sort((a, b) => b.weight - a.weight)
    return ranked
      .filter(({ weight }, rank) => rank < mostGuesses && weight >= leastShare * ranked[0].weight)
      .map(({ phones, weight }) => ({ phones, logProb: Math.log(weight / ranked[0].weight) }))
  }

  /** Follows each of `paths`, which are best first, by each token in [first, end), and keeps the best. */
  private extend(paths: readonly Path[], first: number, end: number): Path[] {
    const { token, firstChild, suffix, probability, backOff } = this.ngram
    const extended: Path[] = []
    const takenBy = new Array<Path | undefined>(end - first)
    let best = 0
    for (const before of paths) {
      let share = before.weight / paths[0].weight
      for (let history = before.node; share > best * beamRatio; history = suffix[history]) {
        for (let node = firstChild[history]; node < firstChild[history + 1] && token[node] < end; node++) {
          if (token[node] < first || takenBy[token[node] - first] === before) continue
          takenBy[token[node] - first] = before
          const weight = share * probability[node]
          best = Math.max(best, weight)
          if (weight > best * beamRatio) extended.push({ node, weight, before })
        }
        share *= history === 0 ? 0 : backOff[history]
      }
    }
    return extended.sort((a, b) => b.weight - a.weight).slice(0, beamSize)
  }

  private phonesOf(end: Path): string[] {
    const phones = []
    for (let path = end.before; path?.before; path = path.before)
      phones.push(...this.kinds[this.ngram.token[path.node] - 1].slice(1))
    return phones
  }
}
