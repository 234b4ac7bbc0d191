/** Mixes two 32-bit numbers into one, with MurmurHash3's finaliser. */
export function mix(a: number, b: number): number {
  let bits = (Math.imul(a, 0x9e3779b1) + b) | 0
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b)
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35)
  return (bits ^ (bits >>> 16)) >>> 0
}

/** A 32-bit seed of its own for each name. `seed` may be any safe integer. */
export function seedFor(seed: number, name: string): number {
  let bits = mix(Math.floor(seed / 2 ** 32), seed >>> 0)
  for (let index = 0; index < name.length; index++) bits = mix(bits, name.charCodeAt(index))
  return bits
}
