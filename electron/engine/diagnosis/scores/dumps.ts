// A file or folder of scores, by key.
import {
  loadMatrix,
  type MatrixEntry,
  openMatrices,
  type UnreadableEntry,
} from '../../formats/matrix-files.ts'
import { holdsProbabilities, type Matrix } from '../../formats/matrix.ts'
import { InputError } from '../../schema/errors.ts'
import { type Skipped, skipped } from '../../schema/outcome.ts'
import type { StoredScores } from '../../schema/run/stored-scores.ts'

export interface ListedScores {
  readonly key: string
  /** 0 if they cannot be read. */
  readonly frames: number
}

export function logsOf({ rows, cols, data }: Matrix): Matrix {
  return { rows, cols, data: Float64Array.from(data, Math.log) }
}

/** They may hold -infinity, so they do not go through the corpus reader. */
export class Dumps {
  /** In the file's order, whether they can be read or not. */
  readonly listed: readonly ListedScores[]
  readonly classes: number
  readonly values: StoredScores['values']
  private readonly byKey: ReadonlyMap<string, MatrixEntry | UnreadableEntry>

  /** Without `values`, the first few utterances say what they are. */
  constructor(
    readonly file: string,
    values?: StoredScores['values'],
  ) {
    const { entries, unreadable } = openMatrices(file)
    if (entries.length === 0)
      throw new InputError(
        unreadable.at(0)?.reason ?? `${file}: holds no scores. Name a matrix, a list or an archive.`,
      )
    const all = [...entries, ...unreadable].sort((a, b) => a.index - b.index)
    this.listed = all.map((entry) => ({ key: entry.key, frames: 'frames' in entry ? entry.frames : 0 }))
    this.byKey = new Map(all.map((entry) => [entry.key, entry]))
    const first = entries.filter(({ frames }) => frames > 0).slice(0, 3)
    this.classes = (first.at(0) ?? entries[0]).dim
    const areProbabilities = (): boolean =>
      first.length > 0 && first.every((entry) => holdsProbabilities(loadMatrix(entry)))
    this.values = values ?? (areProbabilities() ? 'probabilities' : 'logits')
  }

  /** Logits, whatever was stored. */
  load(key: string): Matrix | Skipped {
    const entry = this.byKey.get(key)
    if (!entry) return skipped({ kind: 'notAmongScores' })
    if ('reason' in entry)
      return skipped({ kind: 'unreadableStream', stream: 'scores', detail: entry.reason })
    if (entry.frames === 0) return skipped({ kind: 'noFrames' })
    if (entry.dim !== this.classes)
      return skipped({ kind: 'classesDiffer', classes: entry.dim, first: this.classes })
    return this.values === 'probabilities' ? logsOf(loadMatrix(entry)) : loadMatrix(entry)
  }
}
