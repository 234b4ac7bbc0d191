// Shuffled frames are copied natively: following each row's objects in JavaScript takes longer than moving its values.
import { readerAddon, type RowTable } from '../backend/reader-kernels.ts'
import type { CorpusIndex } from '../corpus/index/corpus-index.ts'
import type { SequenceData, StreamDescription } from './packers/streams.ts'

/** Where the values of the window's utterances lie, for each stream that is float32 or classes. */
export class FrameTables {
  private readonly tables: (RowTable | undefined)[]
  /** By utterance. */
  private readonly held: (readonly SequenceData[] | undefined)[]

  constructor({ keys, inputs }: CorpusIndex, outputs: readonly StreamDescription[]) {
    const { RowTable } = readerAddon()
    this.held = new Array<undefined>(keys.length).fill(undefined)
    this.tables = outputs.map(({ storage, precision }, stream) => {
      if (storage === 'classes') return new RowTable(keys.length, 1, 0, 0)
      const input = precision === 'float32' ? inputs.at(stream) : undefined
      return input && new RowTable(keys.length, input.frameDim, ...input.context)
    })
  }

  get(utterance: number): readonly SequenceData[] | undefined {
    return this.held[utterance]
  }

  set(utterance: number, data: readonly SequenceData[]): void {
    this.held[utterance] = data
    data.forEach((sequence, stream) => {
      const values = 'indices' in sequence ? sequence.indices : sequence.values
      this.tables[stream]?.set(utterance, values instanceof Float64Array ? new Float32Array(values) : values)
    })
  }

  /** Call it whenever the utterances' memory may go to others. */
  clear(): void {
    this.held.fill(undefined)
    for (const table of this.tables) table?.clear()
  }

  gathererOf(stream: number): RowTable | undefined {
    return this.tables[stream]
  }
}
