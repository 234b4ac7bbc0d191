// A language of hummed tones, whose recordings a small model learns in seconds and whose word times are known.
import { wavBytes, writeFiles } from '../../electron/engine/formats/speech/testing/recordings.ts'
import { randomFrom } from '../../electron/engine/backend/random.ts'

const sampleRate = 16_000
export const pitches = { a: 400, b: 900, c: 1700, d: 3000 }
const words = ['ab', 'cd', 'bad', 'ca']

export const toneLexicon = words.map((word) => `${word} ${[...word].join(' ')}\n`).join('')

/** Says a few random words, or those given. `starts` are in seconds. */
export function toneUtterance(seed, given?) {
  const below = randomFrom(seed)
  const said = given ?? Array.from({ length: 1 + below(3) }, () => words[below(words.length)])
  const samples = []
  const hum = (hertz, frames) => {
    for (let at = 0; at < (frames * sampleRate) / 100; at++)
      samples.push(5000 * Math.sin((2 * Math.PI * hertz * at) / sampleRate) + below(200) - 100)
  }
  const starts = said.map((word) => {
    hum(0, 8 + below(12))
    const start = samples.length / sampleRate
    for (const letter of word) hum(pitches[letter], 8 + below(6))
    return start
  })
  hum(0, 8 + below(12))
  return {
    words: said,
    starts,
    seconds: samples.length / sampleRate,
    wav: wavBytes(Int16Array.from(samples)),
  }
}

/** Writes a plain data folder of one speaker, and returns its utterances by key. */
export function writeToneFolder(folder, count, seed) {
  const utterances = new Map(
    Array.from({ length: count }, (_, index) => [`u${seed}.${index}`, toneUtterance(1000 * seed + index)]),
  )
  for (const [key, { wav, words: said }] of utterances)
    writeFiles(folder, { [`speaker/${key}.wav`]: wav, [`speaker/${key}.txt`]: said.join(' ') })
  return utterances
}
