// A run whose held-out transcripts are wrong in known ways, so that a model which hears well makes known errors.
import path from 'node:path'
import { wavBytes, writeFiles } from '../../electron/engine/formats/speech/testing/recordings.ts'
import { latticeworkJson } from './cli.ts'
import { toneLexicon, toneUtterance, writeToneFolder } from './tone-speech.ts'

/** By key: what is hummed, and what the transcript says. */
const heldOut = {
  'ann/a1': ['ab cd bad', 'AB, cd bad.'],
  'ann/a2': ['ca ab cd', 'ca ab bad cd'],
  'bob/b1': ['bad cd ab cd ca', 'bad cd ca cd ca'],
  'bob/b2': ['ab bad', 'ca bad'],
}

/** A stage for each of `criteria`. The model subsamples. Returns the run, and when each held-out word starts. */
export function trainOnMisheardTones(folder, criteria) {
  writeToneFolder(path.join(folder, 'train'), 40, 1)
  const starts = {}
  Object.entries(heldOut).forEach(([name, [hummed, typed]], seed) => {
    const utterance = toneUtterance(seed, hummed.split(' '))
    starts[path.basename(name)] = utterance.starts
    writeFiles(folder, { [`dev/${name}.wav`]: utterance.wav, [`dev/${name}.txt`]: typed })
  })
  const job = {
    corpus: { train: 'train', dev: 'dev', lexicon: 'lexicon.txt' },
    features: { bins: 12 },
    model: { kind: 'tdnn', layers: 2, width: 32, subsampling: 2 },
    stages: criteria.map((kind, at) => ({
      name: kind,
      criterion: { kind },
      epochs: at === 0 ? 8 : 1,
      minibatch: { mode: 'utterances', utterances: 4 },
      optimizer: { kind: 'adam', rate: at === 0 ? 0.01 : 0.0001 },
    })),
  }
  writeFiles(folder, {
    'dev/ann/cut.wav': toneUtterance(1).wav.subarray(0, 30),
    'dev/ann/cut.txt': 'ab cd',
    'dev/bob/short.wav': wavBytes(Int16Array.from({ length: 480 }, (_, at) => 5000 * Math.sin(at))),
    'dev/bob/short.txt': 'bad',
    'lexicon.txt': toneLexicon,
    'job.yaml': JSON.stringify(job),
  })
  const run = path.join(folder, 'run')
  const summary = latticeworkJson(['train', path.join(folder, 'job.yaml'), '--out', run, '--threads', 1])
  return { run, summary, starts }
}
