/** A table as parallel arrays, which cross threads and processes far faster than a million objects. */
export type Columns<Name extends string> = Readonly<Record<Name, Float32Array>>

/** Columns that grow at the end. Rows never change, so a view stays true as more are added. */
export class GrowingColumns<Name extends string> {
  length = 0
  private capacity = 0
  private columns: Columns<Name>

  constructor(private readonly names: readonly Name[]) {
    this.columns = this.each(() => new Float32Array(0))
  }

  /** Adds `count` rows, and returns them to be filled. */
  extend(count: number): Columns<Name> {
    const first = this.length
    this.length += count
    if (this.length > this.capacity) {
      this.capacity = Math.max(this.length, 2 * this.capacity)
      this.columns = this.each((name) => {
        const grown = new Float32Array(this.capacity)
        grown.set(this.columns[name])
        return grown
      })
    }
    return this.each((name) => this.columns[name].subarray(first, this.length))
  }

  append(rows: Columns<Name>): void {
    const added = this.extend(rows[this.names[0]].length)
    for (const name of this.names) added[name].set(rows[name])
  }

  view(): Columns<Name> {
    return this.each((name) => this.columns[name].subarray(0, this.length))
  }

  /** A copy, since posting a view would send the whole buffer behind it. */
  copyFrom(firstRow: number): Columns<Name> {
    return this.each((name) => this.columns[name].slice(firstRow, this.length))
  }

  private each(make: (name: Name) => Float32Array): Columns<Name> {
    return Object.fromEntries(this.names.map((name) => [name, make(name)])) as Columns<Name>
  }
}
