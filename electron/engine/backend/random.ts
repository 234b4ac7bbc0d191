/** Gives a whole number from 0 up to, not including, `bound`. */
export type RandomBelow = (bound: number) => number

const golden = 0x9e3779b9

function mix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x21f0aaad)
  value = Math.imul(value ^ (value >>> 15), 0x735a2d97)
  return value ^ (value >>> 15)
}

/** SplitMix32, started from all of `keys`, so that any sweep or block can be shuffled without those before it. */
export function randomFrom(...keys: number[]): RandomBelow {
  let state = keys.reduce((hash, key) => mix((mix((hash + golden) ^ key) + key / 2 ** 32) | 0), 0)
  return (bound) => {
    state = (state + golden) | 0
    return Math.floor(((mix(state) >>> 0) / 2 ** 32) * bound)
  }
}

/** Fisher-Yates, in place. `companions` gets the same permutation. */
export function shuffle(items: Int32Array, random: RandomBelow, companions?: Int32Array): Int32Array {
  for (let last = items.length - 1; last > 0; last--) {
    const other = random(last + 1)
    swap(items, last, other)
    if (companions) swap(companions, last, other)
  }
  return items
}

function swap(items: Int32Array, one: number, other: number): void {
  const item = items[one]
  items[one] = items[other]
  items[other] = item
}

export function countUpTo(count: number): Int32Array {
  const numbers = new Int32Array(count)
  for (let number = 0; number < count; number++) numbers[number] = number
  return numbers
}
