/** Keeps the last few things that were costly to make. */
export class RecentlyUsed<Value> {
  private readonly values = new Map<string, Value>()

  constructor(
    private readonly capacity: number,
    private readonly release?: (value: Value) => void,
  ) {}

  get(key: string, make: () => Value): Value {
    const value = this.values.get(key) ?? make()
    // A map keeps the order of insertion, so its first key is the one longest unused.
    this.values.delete(key)
    this.values.set(key, value)
    const [oldest] = this.values.keys()
    if (this.values.size > this.capacity) this.forget(oldest)
    return value
  }

  /** Like `get`, but a promise that fails is not kept. */
  async getAwaited(key: string, make: () => Value): Promise<Awaited<Value>> {
    try {
      return await this.get(key, make)
    } catch (error) {
      this.values.delete(key)
      throw error
    }
  }

  forget(key: string): void {
    const value = this.values.get(key)
    this.values.delete(key)
    if (value !== undefined) this.release?.(value)
  }
}
