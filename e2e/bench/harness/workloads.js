// The jobs that the checks time.
import fs from 'node:fs'
import path from 'node:path'
import { kaldiArchiveWriter } from '../../../dist/electron/engine/index.js'
import { randomFrom } from '../../../dist/electron/engine/backend/random.js'
import { train } from './jobs.js'

export const dnnWidths = [143, 512, 512, 512, 344]
const dnn = {
  reader: { context: [5, 5] },
  model: { kind: 'dnn', layers: 3, width: 512, activation: 'sigmoid' },
}

export function htkCorpus(an4) {
  const names = {
    features: 'train.scp',
    labels: 'train.mlf',
    states: 'state.list',
    tying: 'model.overalltying',
    transitions: 'model.transprob',
    lattices: 'lat',
  }
  return Object.fromEntries(Object.entries(names).map(([key, name]) => [key, path.join(an4, 'htk', name)]))
}

export function crossEntropyJob(corpus, { threads, epochs = 1 }) {
  const stage = {
    name: 'cross-entropy',
    criterion: { kind: 'cross-entropy' },
    epochs,
    minibatch: { mode: 'frames', frames: 256 },
    optimizer: { kind: 'sgd', rate: 0.008, momentum: 0 },
  }
  return { name: `cross-entropy-${threads}`, threads, corpus, ...dnn, stages: [stage] }
}

/** A trained model to start from: an untrained one would have most of its frames dropped. */
export function crossEntropyRun({ cache }, corpus) {
  const run = path.join(cache, corpus.kaldiModel ? 'trained-kaldi' : 'trained-htk')
  if (!fs.existsSync(run))
    fs.renameSync(train(cache, crossEntropyJob(corpus, { threads: 2, epochs: 2 })).run, run)
  return run
}

/** By default as Kaldi's nnet1 trains: acoustic scale 0.1, no smoothing, the list's order, and an update for each utterance. */
export function sequenceJob(
  bench,
  kind,
  corpus,
  { threads = 1, epochs = 1, utterances = 1, smoothing = 1 } = {},
) {
  const dropping = kind === 'mmi' ? { frameDropThreshold: 1e-20 } : {}
  const stage = {
    name: kind,
    criterion: { kind, amf: 10, lmf: 10, smoothing, ...dropping },
    epochs,
    minibatch: { mode: 'utterances', utterances },
    optimizer: { kind: 'sgd', rate: 1e-5, momentum: 0 },
  }
  return {
    name: `${kind}-${threads}`,
    threads,
    corpus,
    ...dnn,
    reader: { ...dnn.reader, randomize: 'none' },
    startFrom: { run: crossEntropyRun(bench, corpus) },
    stages: [stage],
  }
}

/** Random features, and transcripts over 31 words, which with the blank make 32 classes. */
export function randomCtcCorpus(folder, { utterances, frames, dimension, labels }) {
  fs.mkdirSync(folder, { recursive: true })
  const below = randomFrom(1)
  const [features, transcripts, tokens] = ['feats.ark', 'text', 'tokens'].map((name) =>
    path.join(folder, name),
  )
  const archive = kaldiArchiveWriter(features)
  const lines = Array.from({ length: utterances }, (_, index) => {
    const data = new Float32Array(frames * dimension).map(() => below(2 ** 20) / 2 ** 19 - 1)
    archive.add(`u${index}`, { rows: frames, cols: dimension, data })
    return `u${index} ${Array.from({ length: labels }, () => `w${below(31)}`).join(' ')}\n`
  })
  archive.commit()
  fs.writeFileSync(transcripts, lines.join(''))
  fs.writeFileSync(tokens, Array.from({ length: 31 }, (_, index) => `w${index}\n`).join(''))
  return { features, transcripts, tokens, targetUnit: 'words' }
}

export function ctcJob(corpus, model, { threads, epochs }) {
  const stage = {
    name: 'ctc',
    criterion: { kind: 'ctc' },
    epochs,
    minibatch: { mode: 'utterances', utterances: 16 },
    optimizer: { kind: 'adam', rate: 0.001 },
  }
  return { name: `${model.kind}-${threads}`, threads, corpus, model, stages: [stage] }
}

/** Each epoch is three steps of 16 x 300 frames. The first warms up. */
export function blstmJob(scratch, threads) {
  const size = { utterances: 48, frames: 300, dimension: 40, labels: 60 }
  const corpus = randomCtcCorpus(path.join(scratch, 'blstm-corpus'), size)
  return ctcJob(corpus, { kind: 'blstm', layers: 3, width: 256 }, { threads, epochs: 2 })
}
