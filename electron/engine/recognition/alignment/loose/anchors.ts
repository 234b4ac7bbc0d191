// Where a long recording is in its text. The sounds that the model hears are matched to the text's as genomes are: short
// exact matches are found, lone ones are dropped, and the longest series that runs forwards in both is kept.
import type { FloatMatrix } from '../../../formats/matrix.ts'
import { bestClasses, type Sounds } from './frame-fit.ts'

/** A word that is being said at a frame. */
export interface Anchor {
  readonly frame: number
  readonly word: number
}

/** A string of sounds, each with the frame or the word that it belongs to. */
export interface SoundString {
  readonly sounds: number[]
  readonly places: number[]
}

/** Sounds in a match. */
const seedLength = 4
/** A string of sounds that the text holds more often than this says nothing about the place. */
const mostRepeats = 100
/** A match needs another within this many sounds, whose offset between the two strings differs by at most `mostDrift`. */
const supportReach = 40
const mostDrift = 4

/** Equal neighbours count once, since a model cannot tell them from one long sound. */
export function appendSound({ sounds, places }: SoundString, sound: number, place: number): void {
  if (sound === sounds.at(-1)) return
  sounds.push(sound)
  places.push(place)
}

/** Appends each sound that is the likeliest for `leastFrames` on end. The scores begin at `firstFrame`. */
export function appendHeard(
  heard: SoundString,
  scores: FloatMatrix,
  firstFrame: number,
  { ofClass, pause }: Sounds,
  leastFrames: number,
): void {
  const best = bestClasses(scores).map((id) => ofClass[id])
  for (let start = 0, end = 1; start < best.length; end++) {
    if (best[end] === best[start]) continue
    if (best[start] !== pause && end - start >= leastFrames)
      appendSound(heard, best[start], firstFrame + start)
    start = end
  }
}

/** Indices into the two strings. */
interface Seed {
  readonly heard: number
  readonly written: number
}

function* seedsIn(sounds: readonly number[]): Generator<[at: number, hash: number]> {
  for (let at = 0; at + seedLength <= sounds.length; at++) {
    let hash = 0
    for (let next = at; next < at + seedLength; next++) hash = (Math.imul(hash, 1009) + sounds[next]) | 0
    yield [at, hash]
  }
}

/** In order of `heard`, and then against the order of `written`. */
function matches(heard: readonly number[], written: readonly number[]): Seed[] {
  const placesOf = new Map<number, number[]>()
  for (const [at, hash] of seedsIn(written)) if (!placesOf.get(hash)?.push(at)) placesOf.set(hash, [at])
  const seeds: Seed[] = []
  for (const [at, hash] of seedsIn(heard)) {
    const places = placesOf.get(hash) ?? []
    if (places.length <= mostRepeats)
      for (const place of places.toReversed()) seeds.push({ heard: at, written: place })
  }
  return seeds
}

function supported(seeds: readonly Seed[]): Seed[] {
  const isSupported = new Uint8Array(seeds.length)
  seeds.forEach((seed, at) => {
    for (let other = at + 1; other < seeds.length; other++) {
      const gap = seeds[other].heard - seed.heard
      if (gap > supportReach) break
      const textGap = seeds[other].written - seed.written
      if (Math.min(gap, textGap) >= seedLength && Math.abs(textGap - gap) <= mostDrift)
        isSupported[at] = isSupported[other] = 1
    }
  })
  return seeds.filter((_, at) => isSupported[at])
}

/** The longest subsequence in which `written` rises. */
function longestSeries(seeds: readonly Seed[]): Seed[] {
  // For each length, the series of that length that ends earliest in the text.
  const ends: number[] = []
  const before = new Int32Array(seeds.length)
  seeds.forEach(({ written }, at) => {
    let [low, high] = [0, ends.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if (seeds[ends[middle]].written < written) low = middle + 1
      else high = middle
    }
    before[at] = ends[low - 1] ?? -1
    ends[low] = at
  })
  const series: Seed[] = []
  for (let at = ends.at(-1) ?? -1; at >= 0; at = before[at]) series.push(seeds[at])
  return series.reverse()
}

/** In order of both frame and word. */
export function findAnchors(heard: SoundString, written: SoundString): Anchor[] {
  return longestSeries(supported(matches(heard.sounds, written.sounds))).map((seed) => ({
    frame: heard.places[seed.heard],
    word: written.places[seed.written],
  }))
}
