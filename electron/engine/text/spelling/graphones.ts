// Cuts a lexicon's entries into graphones: a letter with the phones that it stands for, perhaps none. The cut is
// learnt by expectation-maximisation over all cuts of all entries.
import { z } from 'zod'
import { cached } from '../../formats/io/cached.ts'
import { isNoiseMark } from '../transcript.ts'

type Entries = ReadonlyMap<string, readonly (readonly string[])[]>

export const Graphones = z
  .object({
    /** Graphone n is `kinds[n - 1]`: a letter, then its phones. Those of one letter stand together. */
    kinds: z.array(z.tuple([z.string()], z.string())),
    /** The entries as graphones, with a 0 before, between and after. */
    text: z.array(z.int().nonnegative()),
  })
  .refine(({ kinds, text }) => text[0] === 0 && text.at(-1) === 0 && text.every((id) => id <= kinds.length))
export type Graphones = z.infer<typeof Graphones>

const passes = 6
/** Fewer are learnt in a blink. */
const leastWordsToCache = 2000
const mostLetters = 40
/** Memory grows with the entries, and accuracy hardly does beyond this. */
const mostEntries = 300_000
const mostPhonesPerLetter = 6

/** Accents are letters of their own, so that "é" can be read by what is known of "e"; a Hangul syllable is several. */
export function lettersOf(word: string): string[] {
  return [...word.toUpperCase().toLowerCase().normalize('NFKD').replace(/[’‘ʼ]/g, "'")]
}

/** Digits and signs are not read off letter by letter. */
export function isSpelt(word: string): boolean {
  return (
    /\p{L}/u.test(word) &&
    !/[\p{N}\p{Sc}]/u.test(word) &&
    !isNoiseMark(word) &&
    word.length <= 4 * mostLetters
  )
}

interface Example {
  readonly letters: readonly string[]
  readonly phones: readonly string[]
}

function examplesOf(entries: Entries): Example[] {
  const examples = [...entries].flatMap(([word, pronunciations]) => {
    const letters = isSpelt(word) ? lettersOf(word) : []
    if (letters.length === 0 || letters.length > mostLetters) return []
    const spoken = pronunciations.filter(
      (phones) => !phones.some((phone) => /^(sil|sp|spn|nsn)$/i.test(phone)),
    )
    return spoken.map((phones) => ({ letters, phones }))
  })
  const step = Math.ceil(examples.length / mostEntries)
  return examples.filter((_, index) => index % step === 0)
}

/** Every cut of one entry. Node `letter * (phones + 1) + phone` lies after so many of each. */
interface Cuts {
  /** Triples of from, to and graphone, ordered by `from`. */
  readonly arcs: Int32Array
  readonly end: number
}

/** Numbers the graphones as they are met. */
class Kinds {
  readonly list: Graphones['kinds'] = []
  private readonly ids = new Map<string, Map<string, number>>()

  cutsOf({ letters, phones }: Example, widest: number): Cuts {
    const arcs: number[] = []
    const row = phones.length + 1
    const runs = Array.from({ length: row }, (_, start) =>
      Array.from({ length: widest + 1 }, (_, width) => phones.slice(start, start + width).join(' ')),
    )
    letters.forEach((letter, at) => {
      const ids = this.ids.get(letter) ?? new Map<string, number>()
      this.ids.set(letter, ids)
      const leastEnd = phones.length - widest * (letters.length - at - 1)
      for (
        let start = Math.max(0, leastEnd - widest);
        start <= Math.min(phones.length, widest * at);
        start++
      ) {
        for (let end = Math.max(start, leastEnd); end <= Math.min(phones.length, start + widest); end++) {
          const run = runs[start][end - start]
          let id = ids.get(run)
          if (id === undefined) ids.set(run, (id = this.list.push([letter, ...phones.slice(start, end)]) - 1))
          arcs.push(at * row + start, (at + 1) * row + end, id)
        }
      }
    })
    return { arcs: Int32Array.from(arcs), end: letters.length * row + phones.length }
  }
}

const mostNodes = (mostLetters + 1) * (mostLetters * mostPhonesPerLetter + 1)
const forward = new Float64Array(mostNodes)
const backward = new Float64Array(mostNodes)

function addExpectedCounts({ arcs, end }: Cuts, weights: Float64Array, counts: Float64Array): void {
  forward.fill(0, 0, end + 1)[0] = 1
  for (let at = 0; at < arcs.length; at += 3)
    forward[arcs[at + 1]] += forward[arcs[at]] * weights[arcs[at + 2]]
  if (!Number.isFinite(1 / forward[end])) return
  backward.fill(0, 0, end)[end] = 1 / forward[end]
  for (let at = arcs.length - 3; at >= 0; at -= 3) {
    const onward = weights[arcs[at + 2]] * backward[arcs[at + 1]]
    backward[arcs[at]] += onward
    counts[arcs[at + 2]] += forward[arcs[at]] * onward
  }
}

function bestCut({ arcs, end }: Cuts, weights: Float64Array): number[] {
  const bestArc = backward
  forward.fill(0, 0, end + 1)[0] = 1
  for (let at = 0; at < arcs.length; at += 3) {
    const score = forward[arcs[at]] * weights[arcs[at + 2]]
    // The two cuts of "ll" tie. Rounding must not choose, or they would share their counts.
    if (score <= forward[arcs[at + 1]] * (1 + 1e-9)) continue
    forward[arcs[at + 1]] = score
    bestArc[arcs[at + 1]] = at
  }
  const cut: number[] = []
  if (forward[end] > 0)
    for (let node = end; node > 0; node = arcs[bestArc[node]]) cut.push(arcs[bestArc[node] + 2])
  return cut.reverse()
}

function learnGraphones(entries: Entries): Graphones {
  const examples = examplesOf(entries)
  const total = (part: keyof Example): number =>
    examples.reduce((sum, example) => sum + example[part].length, 0)
  // Two phones a letter serve an alphabet. A script of syllables needs more.
  const widest = Math.min(
    mostPhonesPerLetter,
    Math.max(2, Math.ceil((1.6 * total('phones')) / total('letters'))),
  )
  const kinds = new Kinds()
  const allCuts = examples
    .filter(({ letters, phones }) => phones.length <= widest * letters.length)
    .map((example) => kinds.cutsOf(example, widest))

  // One phone a letter is favoured at first, and in the end too, as rare entries have little else to go by.
  const priors = Float64Array.from(kinds.list, ({ length }) => 0.3 ** Math.abs(length - 2))
  let weights = priors
  for (let pass = 0; pass < passes; pass++) {
    const counts = new Float64Array(weights.length)
    for (const cuts of allCuts) addExpectedCounts(cuts, weights, counts)
    const sum = counts.reduce((a, b) => a + b, 0)
    weights = counts.map((count, id) => (priors[id] * count) / sum)
  }

  const cut = allCuts.map((cuts) => bestCut(cuts, weights)).filter(({ length }) => length > 0)
  const codeOf = (id: number): number => kinds.list[id][0].codePointAt(0) ?? 0
  const used = [...new Set(cut.flat())].sort((a, b) => codeOf(a) - codeOf(b) || a - b)
  const numbers = new Map(used.map((id, index) => [id, index + 1]))
  return {
    kinds: used.map((id) => kinds.list[id]),
    text: [0, ...cut.flatMap((ids) => [...ids.map((id) => numbers.get(id) ?? 0), 0])],
  }
}

/** Learns once for each content of a lexicon, wherever its file lies. */
export function cachedGraphones(entries: Entries): Graphones {
  if (entries.size < leastWordsToCache) return learnGraphones(entries)
  return cached('spelling-1', [JSON.stringify([...entries])], () => learnGraphones(entries))
}
