import { type RandomBelow, randomFrom } from '../backend/random.ts'

/** Random numbers of their own for each name, whatever else is drawn from the same seed. */
export function randomFor(name: string, ...seeds: number[]): RandomBelow {
  return randomFrom(...seeds, ...Array.from(name, (character) => character.charCodeAt(0)))
}
