// The spelling model on words that are held out of CMUdict. Stress is ignored, and any listed variant counts.
import fs from 'node:fs'
import path from 'node:path'
import { readLexicon } from '../../../dist/electron/engine/text/lexicon.js'
import { root } from '../../../resources/scripts/setup/shell.js'
import { execute } from '../harness/measure.js'

const heldOutWords = 2000
const sounds = (phones) => phones.replace(/\d/g, '')

export default function* spelling({ librispeech, scratch }) {
  const { entries } = readLexicon(path.join(librispeech, 'cmudict.dict'))
  const words = [...entries.keys()]
  const heldOut = new Set()
  for (let random = 1; heldOut.size < heldOutWords;)
    heldOut.add(words[(random = (random * 48271) % 2147483647) % words.length])
  const [lexicon, list] = ['lexicon.txt', 'words.txt'].map((name) => path.join(scratch, name))
  const saidOf = (word) => entries.get(word).map((phones) => phones.join(' '))
  const lines = words
    .filter((word) => !heldOut.has(word))
    .flatMap((word) => saidOf(word).map((said) => `${word} ${said}`))
  fs.writeFileSync(lexicon, lines.join('\n'))
  fs.writeFileSync(list, [...heldOut].join('\n'))

  const command = [
    path.join(root, 'electron/cli/latticework.js'),
    'pronounce',
    '--json',
    '--lexicon',
    lexicon,
    '--words',
    list,
  ]
  const options = {
    cores: 1,
    env: { ...process.env, LATTICEWORK_CACHE: path.join(scratch, 'spelling-cache') },
  }
  const [learning, cached] = [0, 1].map(() => execute(process.execPath, command, options))
  const { pronunciations } = JSON.parse(learning.stdout)
  const wrong = [...heldOut].filter(
    (word) => !saidOf(word).map(sounds).includes(sounds(pronunciations[word][0])),
  )
  const percent = (100 * wrong.length) / heldOutWords
  yield {
    work: 'Words guessed wrong, of 2,000 held out of CMUdict',
    ours: `${percent}%`,
    other: 'Budget: 28%',
    ratios: [28 / percent],
    least: 1,
  }
  yield {
    work: 'Learning CMUdict and guessing those words, 1 thread',
    ours: `${learning.seconds.toFixed(1)} s; ${cached.seconds.toFixed(1)} s once cached`,
    other: 'Budget: 120 s',
    ratios: [120 / learning.seconds],
    least: 1,
  }
}
