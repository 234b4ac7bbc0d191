// Remakes resources/demo, less its README and licences, from three Debian packages unpacked into one folder:
//   apt-get download asterisk-core-sounds-en asterisk-core-sounds-en-wav pocketsphinx-en-us
//   for package in *.deb; do dpkg-deb -x $package unpacked; done
//   node resources/scripts/demo-corpus.js unpacked
// Needs the `flac` program.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { gunzipSync } from 'node:zlib'

const maxAudioBytes = 5_300_000
const bytesPerSecond = 16_000
const devShare = 10
const digits = ['zero', 'one', 'two', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine']

const share = path.join(process.argv[2], 'usr/share')
const demo = path.join(import.meta.dirname, '../demo')

/** @returns {Map<string, string[]>} each word's pronunciations */
function readDictionary() {
  const dictionary = new Map()
  const text = fs.readFileSync(path.join(share, 'pocketsphinx/model/en-us/cmudict-en-us.dict'), 'utf8')
  for (const [, word, phones] of text.matchAll(/^([^\s(]+)\S* (.+)$/gm))
    dictionary.set(word, [...(dictionary.get(word) ?? []), phones.toLowerCase()])
  return dictionary
}

/** @param {string} text */
function wordsOf(text) {
  return text
    .toLowerCase()
    .replace(/ \[.\]$/, '')
    .replace(/\b\d\b/g, (digit) => digits[Number(digit)])
    .split(/[\s,.:;?!"-]+/)
    .filter(Boolean)
}

/** Tones, stage directions, symbols and longer numbers all fail the test that every word is in the dictionary.
 * @param {Map<string, string[]>} dictionary */
function readPrompts(dictionary) {
  const list = fs.readFileSync(path.join(share, 'doc/asterisk-core-sounds-en/core-sounds-en.txt.gz'))
  return [...String(gunzipSync(list)).matchAll(/^([\w/-]+): *(.+)$/gm)]
    .map(([, name, text]) => ({
      key: name.replaceAll('/', '-').toLowerCase(),
      wav: path.join(share, 'asterisk/sounds/en_US_f_Allison', `${name}.wav`),
      words: wordsOf(text),
    }))
    .filter(({ wav }) => fs.existsSync(wav))
    .filter(({ words }) => words.length > 0 && words.every((word) => dictionary.has(word)))
    .map((prompt) => ({ ...prompt, seconds: fs.statSync(prompt.wav).size / bytesPerSecond }))
}

/** Keeps the prompts that last nearest to two seconds, which hold the most speech and still plot well.
 * @param {ReturnType<typeof readPrompts>} prompts */
function encodeWhatFits(prompts) {
  const oddness = (/** @type {number} */ seconds) => Math.abs(Math.log(seconds / 2))
  const kept = []
  const recordings = new Set()
  let bytes = 0
  for (const prompt of prompts.toSorted((a, b) => oddness(a.seconds) - oddness(b.seconds))) {
    // Some recordings are there under two names.
    const recording = fs.readFileSync(prompt.wav, 'base64')
    if (recordings.has(recording)) continue
    recordings.add(recording)
    const file = path.join(demo, 'audio', `${prompt.key}.flac`)
    execFileSync('flac', ['--silent', '-8', '--no-padding', '--no-seektable', '-o', file, prompt.wav])
    bytes += fs.statSync(file).size
    if (bytes > maxAudioBytes) {
      fs.rmSync(file)
      break
    }
    kept.push(prompt)
  }
  return kept.sort((a, b) => (a.key < b.key ? -1 : 1))
}

/** @param {string} file @param {string[]} lines */
function writeLines(file, lines) {
  fs.mkdirSync(path.dirname(path.join(demo, file)), { recursive: true })
  fs.writeFileSync(path.join(demo, file), `${lines.join('\n')}\n`)
}

fs.rmSync(path.join(demo, 'audio'), { recursive: true, force: true })
fs.mkdirSync(path.join(demo, 'audio'), { recursive: true })
const dictionary = readDictionary()
const prompts = encodeWhatFits(readPrompts(dictionary))
// Prompts with the same words stay together, so that no dev sentence is trained on.
const sentences = [...new Set(prompts.map(({ words }) => words.join(' ')))]
const isDev = (/** @type {string[]} */ words) =>
  sentences.indexOf(words.join(' ')) % devShare === devShare - 1
for (const name of ['train', 'dev']) {
  const part = prompts.filter(({ words }) => isDev(words) === (name === 'dev'))
  writeLines(
    `${name}/wav.scp`,
    part.map(({ key }) => `${key} audio/${key}.flac`),
  )
  writeLines(
    `${name}/text`,
    part.map(({ key, words }) => `${key} ${words.join(' ')}`),
  )
  writeLines(
    `${name}/utt2spk`,
    part.map(({ key }) => `${key} allison`),
  )
  console.log(
    `${name}: ${part.length} prompts, ${Math.round(part.reduce((sum, { seconds }) => sum + seconds, 0))} s`,
  )
}
const vocabulary = [...new Set(prompts.flatMap(({ words }) => words))].sort()
writeLines(
  'lexicon.txt',
  vocabulary.flatMap((word) => (dictionary.get(word) ?? []).map((phones) => `${word} ${phones}`)),
)
