// Where a long recording is in its text. The sounds that the model hears are matched to the text's as genomes are: short
// exact matches are found, lone ones are dropped, and the longest series that runs forwards in both is kept.
import { intList } from '../../../formats/io/number-list.ts'
import type { FloatMatrix } from '../../../formats/matrix.ts'
import { greedyPath } from '../../ctc-paths.ts'
import type { Sounds } from './frame-fit.ts'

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
  const best = greedyPath(scores).map((id) => ofClass[id])
  for (let start = 0, end = 1; start < best.length; end++) {
    if (best[end] === best[start]) continue
    if (best[start] !== pause && end - start >= leastFrames)
      appendSound(heard, best[start], firstFrame + start)
    start = end
  }
}

/** Exact matches, as indices into the two strings. Hours of speech have millions. */
interface Seeds {
  readonly heard: Int32Array
  readonly written: Int32Array
}

function* seedsIn(sounds: readonly number[]): Generator<[at: number, hash: number]> {
  for (let at = 0; at + seedLength <= sounds.length; at++) {
    let hash = 0
    for (let next = at; next < at + seedLength; next++) hash = (Math.imul(hash, 1009) + sounds[next]) | 0
    yield [at, hash]
  }
}

/** In order of `heard`, and then against the order of `written`. */
function matches(heard: readonly number[], written: readonly number[]): Seeds {
  const placesOf = new Map<number, number[]>()
  for (const [at, hash] of seedsIn(written)) if (!placesOf.get(hash)?.push(at)) placesOf.set(hash, [at])
  const [inHeard, inWritten] = [intList(), intList()]
  for (const [at, hash] of seedsIn(heard)) {
    const places = placesOf.get(hash) ?? []
    if (places.length > mostRepeats) continue
    for (const place of places.toReversed()) {
      inHeard.push(at)
      inWritten.push(place)
    }
  }
  return { heard: inHeard.view(), written: inWritten.view() }
}

/** 1 for each seed that has another nearby. */
function supportOf({ heard, written }: Seeds): Uint8Array {
  const isSupported = new Uint8Array(heard.length)
  for (let at = 0; at < heard.length; at++) {
    for (let other = at + 1; other < heard.length; other++) {
      const gap = heard[other] - heard[at]
      if (gap > supportReach) break
      const textGap = written[other] - written[at]
      if (Math.min(gap, textGap) >= seedLength && Math.abs(textGap - gap) <= mostDrift)
        isSupported[at] = isSupported[other] = 1
    }
  }
  return isSupported
}

/** The indices of the longest subsequence of supported seeds in which `written` rises. */
function longestSeries({ written }: Seeds, isSupported: Uint8Array): number[] {
  // For each length, the series of that length that ends earliest in the text.
  const ends: number[] = []
  const before = new Int32Array(written.length)
  for (let at = 0; at < written.length; at++) {
    if (!isSupported[at]) continue
    let [low, high] = [0, ends.length]
    while (low < high) {
      const middle = (low + high) >>> 1
      if (written[ends[middle]] < written[at]) low = middle + 1
      else high = middle
    }
    before[at] = ends[low - 1] ?? -1
    ends[low] = at
  }
  const series: number[] = []
  for (let at = ends.at(-1) ?? -1; at >= 0; at = before[at]) series.push(at)
  return series.reverse()
}

/** In order of both frame and word. */
export function findAnchors(heard: SoundString, written: SoundString): Anchor[] {
  const seeds = matches(heard.sounds, written.sounds)
  return longestSeries(seeds, supportOf(seeds)).map((at) => ({
    frame: heard.places[seeds.heard[at]],
    word: written.places[seeds.written[at]],
  }))
}
