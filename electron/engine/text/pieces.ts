// Cutting a word into word pieces: as its SentencePiece model does or, with only a list of pieces, in the likeliest ways.
import type { SentencePieceModel } from '../formats/tokens/sentencepiece.ts'

/** SentencePiece writes this in front of a word's first piece. */
export const wordStartMark = '▁'

/** The piece that covers characters [from, to) of a word with its mark. */
export interface PieceEdge {
  readonly from: number
  readonly to: number
  readonly id: number
}

/** The pieces that text can be cut into. A higher score is likelier. */
export class PieceSet {
  private readonly longest: number

  constructor(private readonly pieces: ReadonlyMap<string, { readonly id: number; readonly score: number }>) {
    this.longest = [...pieces.keys()].reduce((most, text) => Math.max(most, text.length), 1)
  }

  /** Every piece that occurs in `characters`, in the order of their ends. */
  edgesIn(characters: readonly string[]): (PieceEdge & { readonly score: number })[] {
    return characters.flatMap((_, last) => {
      const edges = []
      for (let from = last, text = ''; from >= 0 && last - from < this.longest; from--) {
        const piece = this.pieces.get((text = characters[from] + text))
        if (piece) edges.push({ from, to: last + 1, ...piece })
      }
      return edges.reverse()
    })
  }

  /** The ids of the `count` ways to cut `characters` whose scores sum highest, best first. */
  bestCuts(characters: readonly string[], count: number): number[][] {
    const best: { ids: number[]; score: number }[][] = [[{ ids: [], score: 0 }], ...characters.map(() => [])]
    for (const { from, to, id, score } of this.edgesIn(characters)) {
      const longer = best[from].map((cut) => ({ ids: [...cut.ids, id], score: cut.score + score }))
      best[to] = [...best[to], ...longer].sort((a, b) => b.score - a.score).slice(0, count)
    }
    return best[characters.length].map(({ ids }) => ids)
  }

  /** Byte pair encoding: the two neighbours that make the best piece are joined, until none make one. */
  merged(characters: readonly string[]): number[] | undefined {
    const parts = [...characters]
    for (;;) {
      const scores = parts.slice(1).map((part, at) => this.pieces.get(parts[at] + part)?.score ?? -Infinity)
      const best = Math.max(...scores)
      if (best === -Infinity) break
      const at = scores.indexOf(best)
      parts.splice(at, 2, parts[at] + parts[at + 1])
    }
    const ids = parts.map((part) => this.pieces.get(part)?.id)
    return ids.every((id) => id !== undefined) ? ids : undefined
  }
}

/** SentencePiece numbers pieces from the commonest, and lists keep that order, so Zipf's law stands in for their scores. */
export function piecesOfList(ids: ReadonlyMap<string, number>): PieceSet {
  return new PieceSet(
    new Map(Array.from(ids, ([text, id]) => [text, { id, score: -Math.log(10 * (id + 1)) }])),
  )
}

/** Gives a word's pieces as `model` cuts it, with `<unk>` or bytes for the characters that it lacks. */
export function sentencePieceCutter({
  pieces,
  algorithm,
  normalization,
}: SentencePieceModel): (word: string) => number[] {
  const ids = new Map(pieces.map(({ text }, id) => [text, id]))
  const unknown = pieces.findIndex(({ kind }) => kind === 'unknown')
  const hasBytes = pieces.some(({ kind }) => kind === 'byte')
  const usable = pieces.flatMap(({ text, score, kind }, id) =>
    kind === 'normal' || kind === 'user-defined' ? [[text, { id, score }] as const] : [],
  )
  const known = new Set(usable.flatMap(([text]) => [...text]))
  const set = new PieceSet(new Map(usable))
  const cutKnown = (characters: string[]): number[] =>
    (algorithm === 'bpe' ? set.merged(characters) : set.bestCuts(characters, 1).at(0)) ?? [unknown]
  const bytesOf = (character: string): number[] =>
    Array.from(
      Buffer.from(character),
      (byte) => ids.get(`<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`) ?? unknown,
    )
  return (word) => {
    const normal = normalization.includes('nfkc') ? word.normalize('NFKC') : word
    const cut: number[] = []
    let run: string[] = []
    for (const character of wordStartMark + (normalization.endsWith('_cf') ? normal.toLowerCase() : normal)) {
      if (known.has(character)) {
        run.push(character)
        continue
      }
      cut.push(...cutKnown(run))
      run = []
      if (hasBytes) cut.push(...bytesOf(character))
      else if (cut.at(-1) !== unknown) cut.push(unknown)
    }
    return [...cut, ...cutKnown(run)]
  }
}
