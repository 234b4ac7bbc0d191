import { loadAddon } from './addon.ts'

/** `RowTable` in native/cpu/row_table.h. It points into the arrays that it is given: never transfer one to a thread. */
export interface RowTable {
  set(id: number, values: Float32Array | Int32Array): void
  clear(): void
  gather(ids: Int32Array, frames: Int32Array, out: Float32Array | Int32Array): void
}

interface ReaderAddon {
  readonly RowTable: new (ids: number, dim: number, before: number, after: number) => RowTable
  /** An index; -1 if all are finite. */
  firstNotFinite(values: Float32Array): number
}

export const readerAddon = (): ReaderAddon => loadAddon<ReaderAddon>()
