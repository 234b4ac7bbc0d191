import { detached } from './text.ts'

type Numbers = Int32Array | Float32Array | Float64Array

/** A typed array that grows, for parsers that must not allocate on a header's word. */
export class NumberList<Values extends Numbers> {
  length = 0
  private values: Values

  constructor(private readonly Type: new (length: number) => Values) {
    this.values = new Type(16)
  }

  push(value: number): void {
    if (this.length === this.values.length) {
      const larger = new this.Type(Math.max(2 * this.length, 1024))
      larger.set(this.values)
      this.values = larger
    }
    this.values[this.length++] = value
  }

  /** No copy, but it holds on to all the list's memory. */
  view(): Values {
    return this.values.subarray(0, this.length) as Values
  }

  toArray(): Values {
    return this.values.slice(0, this.length) as Values
  }
}

export const intList = (): NumberList<Int32Array> => new NumberList<Int32Array>(Int32Array)
export const floatList = (): NumberList<Float32Array> => new NumberList<Float32Array>(Float32Array)

/** Numbers names in order of first appearance. */
export class NameTable {
  readonly names: string[] = []
  private readonly ids = new Map<string, number>()

  idOf(name: string): number {
    const known = this.ids.get(name)
    if (known !== undefined) return known
    const id = this.names.push(detached(name)) - 1
    this.ids.set(this.names[id], id)
    return id
  }
}
