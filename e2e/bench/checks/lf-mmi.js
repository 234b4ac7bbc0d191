// The denominator's forward-backward, against Kaldi's chain code on the same graph and scores.
import fs from 'node:fs'
import path from 'node:path'
import { randomFrom } from '../../../dist/electron/engine/backend/random.js'
import { listCorpus } from '../../../dist/electron/engine/corpus/layouts/list-corpus.js'
import { ChainGraphs } from '../../../dist/electron/engine/criteria/lf-mmi/graphs.js'
import { countPhones, PhoneModel } from '../../../dist/electron/engine/criteria/lf-mmi/phone-model.js'
import { HmmModel } from '../../../dist/electron/engine/hmm/model.js'
import { openDevice } from '../../../dist/electron/engine/index.js'
import { readLexicon } from '../../../dist/electron/engine/text/lexicon.js'
import { agreement, alternate, framesPerSecond, secondsOf } from '../harness/measure.js'
import { compileAgainstKaldi, runPeer } from '../peers/install.js'

/** Kaldi's own shape of minibatch: chunks of 1.5 s. */
const [sequences, frames, leak] = [64, 50, 0.1]
const leftGroups = 15

/** The recipe's phone model on LibriSpeech's transcripts. The tying is made up, with as many classes as the recipe's. */
function denominatorOf(librispeech) {
  const lexicon = readLexicon(path.join(librispeech, 'cmudict.dict'))
  const ids = new Map([['sil', 0]])
  const idOf = (name) => ids.get(name) ?? ids.set(name, ids.size).get(name)
  const phonesOf = (word) =>
    (lexicon.pronunciationsOf(word)?.[0] ?? []).map((name) => idOf(name.replace(/\d/, '')))
  const said = listCorpus(path.join(librispeech, 'train')).utterances.map(({ words }) => [
    0,
    ...words.flatMap(phonesOf),
    0,
  ])
  const phones = [...ids.keys()]
  const classes = Array.from({ length: phones.length * 2 * leftGroups }, (_, id) => ({
    name: String(id),
    phone: Math.floor(id / 2 / leftGroups),
    state: id % 2,
    lefts: [...phones.keys()].filter((left) => left % leftGroups === (id >> 1) % leftGroups),
  }))
  const transitions = phones.map(() => [1, 0, 0, 0, 0.5, 0.5, 0, 0.5, 0.5])
  const hmm = new HmmModel({ topology: 'chain', context: 'left-biphone', phones, classes, transitions })
  const { denominator } = new ChainGraphs(hmm, new PhoneModel(countPhones(said, 500)), { leak, tolerance: 0 })
  return { graph: denominator, classes: classes.length }
}

/**
 * Kaldi starts and leaks by its initial probabilities, and ends anywhere. With a start state that leads nowhere, ours
 * has only the first leak to start from, which comes to the same.
 */
function asKaldiHasIt(graph, initial) {
  const [arcFrom, arcTo] = [graph.arcFrom, graph.arcTo].map((states) => states.map((state) => state + 1))
  return {
    ...graph,
    arcFrom,
    arcTo,
    leak: Float64Array.from([1e-30, ...initial], (share) => leak * share),
    finalLogWeight: new Float64Array(1 + initial.length).fill(-Infinity, 0, 1),
  }
}

export default async function* lfMmi({ librispeech, scratch, rounds }) {
  const { graph, classes } = denominatorOf(librispeech)
  const [states, rows] = [graph.finalLogWeight.length, sequences * frames]
  const random = randomFrom(1)
  const values = Float32Array.from({ length: rows * classes }, () => random(8000) / 1000 - 4)
  const [program, graphFile, scoresFile, out] = ['chain', 'graph.txt', 'scores', 'out'].map((name) =>
    path.join(scratch, name),
  )
  const arcs = Array.from(
    graph.arcFrom,
    (from, arc) => `${from} ${graph.arcTo[arc]} ${graph.arcClass[arc] + 1} ${-graph.arcLogWeight[arc]}\n`,
  )
  fs.writeFileSync(graphFile, arcs.join(''))
  fs.writeFileSync(scoresFile, values)
  compileAgainstKaldi('kaldi_chain.cpp', program, ['chain', 'cudamatrix', 'matrix', 'base'])
  const kaldi = () => ({
    seconds: Number(runPeer('kaldi', program, [graphFile, scoresFile, sequences, classes, leak, out]).stdout),
  })
  kaldi()
  const answer = new Float32Array(new Uint8Array(fs.readFileSync(out)).buffer)

  const device = openDevice({ device: 'cpu', threads: 1 })
  const batch = {
    scores: device.tensorOf(values, rows, classes),
    acceptors: [asKaldiHasIt(graph, answer.subarray(0, states))],
    utterances: Array.from({ length: sequences }, (_, firstRow) => ({
      firstRow,
      rowStep: sequences,
      frames,
      acceptor: 0,
    })),
    occupancy: device.zeros(rows, classes, 'float32'),
    logTotals: new Float64Array(sequences),
  }
  const ours = () => ({ seconds: secondsOf(() => device.kernels.forwardBackward(batch)) })
  const { first, second, ratios } = await alternate(rounds, ours, kaldi)
  yield {
    work: `Denominator of ${states} states and ${arcs.length} arcs, ${sequences} x ${frames} frames, 1 thread`,
    ours: framesPerSecond(rows, first.seconds),
    other: `Kaldi: ${framesPerSecond(rows, second.seconds)}`,
    ratios,
    least: 3,
    agreements: [agreement('occupancy', batch.occupancy.read(), answer.subarray(states), 1e-4)],
  }
  device.close()
}
