// A small model of hummed tones, and a corpus that it never saw, in which three transcripts each have one mistake.
import fs from 'node:fs'
import path from 'node:path'
import { latticeworkJson } from './cli.ts'
import { toneLexicon, toneUtterance, writeToneFolder } from './tone-speech.ts'

const said = ['ab', 'cd', 'bad', 'ca']
export const damagedTones = { missing: 'Ab, bad ca.', extra: 'Ab, cd ab bad ca.', wrong: 'Ab, cd ab ca.' }

/** Trains on 40 utterances, of which `u1.0` has another's words. Returns the run. */
export function trainOnTones(folder, name, epochs) {
  writeToneFolder(path.join(folder, 'train'), 40, 1)
  fs.writeFileSync(path.join(folder, 'train/speaker/u1.0.txt'), 'ca ca ca ca')
  fs.writeFileSync(path.join(folder, 'lexicon.txt'), toneLexicon)
  const job = {
    name,
    corpus: { train: 'train', lexicon: 'lexicon.txt' },
    features: { bins: 12 },
    model: { kind: 'tdnn', layers: 2, width: 32, subsampling: 2 },
    stages: [
      {
        name: 'ctc',
        criterion: { kind: 'ctc' },
        epochs,
        minibatch: { mode: 'utterances', utterances: 4 },
        optimizer: { kind: 'adam', rate: epochs > 1 ? 0.01 : 0.0001 },
      },
    ],
  }
  fs.writeFileSync(path.join(folder, `${name}.yaml`), JSON.stringify(job))
  latticeworkJson([
    'train',
    path.join(folder, `${name}.yaml`),
    '--out',
    path.join(folder, name),
    '--threads',
    '1',
  ])
  return path.join(folder, name)
}

/** A NeMo manifest of 20 sound utterances and the three of `damagedTones`. Returns it, and when each word of those starts. */
export function writeDamagedTones(folder) {
  const lines = Array.from(writeToneFolder(folder, 20, 2), ([key, { words }]) => [key, words.join(' ')])
  const starts = {}
  Object.entries(damagedTones).forEach(([key, text], seed) => {
    const utterance = toneUtterance(seed + 1, said)
    fs.writeFileSync(path.join(folder, `speaker/${key}.wav`), utterance.wav)
    starts[key] = utterance.starts
    lines.push([key, text])
  })
  const manifest = path.join(folder, 'manifest.json')
  fs.writeFileSync(
    manifest,
    lines.map(([key, text]) => `{"audio_filepath":  "speaker/${key}.wav", "text": "${text}"}\n`).join(''),
  )
  return { manifest, starts }
}
