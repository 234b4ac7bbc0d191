import { expect, test } from 'vitest'
import { transcriptGraph } from '../../automata/transcript-graph.ts'
import { randomFrom } from '../../backend/random.ts'
import { HmmModel } from '../../hmm/model.ts'
import { hmmSpeller } from '../../hmm/speller.ts'
import { firstTransitions } from '../../hmm/topologies.ts'
import { TreeStatistics } from '../../hmm/tree.ts'
import { lexiconOf } from '../../text/lexicon.ts'
import { chainStatesInContext, inChainClasses } from './contexts.ts'
import { fastStart } from './fast-start.ts'
import { alignWithGaussians } from './mixtures.ts'

const lexicon = lexiconOf([...['ab', 'ca', 'bac', 'z'].map((word) => [word, [...word]]), ['ca', ['c', 'b']]])
const sound = { sil: [0, 0], a: [8, 0], b: [0, 8], c: [8, 8] }

/** "ca" is always said in its second way. The third dimension is raised in an `a` that follows a `b`, in any word. */
function spokenCorpus() {
  const below = randomFrom(1)
  return Array.from({ length: 150 }, () => {
    const words = Array.from({ length: 1 + below(3) }, () => ['ab', 'ca', 'bac'][below(3)])
    const said = ['sil', ...words.map((word) => (word === 'ca' ? 'cb' : word)).join(''), 'sil']
    const frames = said.flatMap((phone, at) =>
      Array(phone === 'c' ? 20 : 5 + below(6)).fill([phone, phone === 'a' && said[at - 1] === 'b' ? 3 : 0]),
    )
    const data = Float32Array.from(
      frames.flatMap(([phone, raised]) => [...sound[phone], raised].map((mean) => mean + below(200) / 100)),
    )
    return { words, truth: frames.map(([phone]) => phone), features: { rows: frames.length, cols: 3, data } }
  })
}

const examples = spokenCorpus()
const shares = []
const options = { maxStates: 21, minExamples: 10, threads: 2, onProgress: (share) => shares.push(share) }
const { hmm, mixtures } = fastStart(examples, lexicon, options)
const speller = hmmSpeller(hmm, lexicon)
const results = alignWithGaussians(
  mixtures,
  examples.map(({ words, features }) => ({ transcript: transcriptGraph(speller, words), features })),
  2,
)
const [sil, a, b, c] = ['sil', 'a', 'b', 'c'].map((name) => hmm.phoneId(name))

test('from transcripts alone, the fast start finds where each phone is', () => {
  const found = results.flatMap(({ alignment }) =>
    alignment.phones.flatMap(({ phone, start, end }) => Array(end - start).fill(phone)),
  )
  const right = examples.flatMap(({ truth }) => truth).filter((phone, frame) => phone === found[frame])
  expect(right.length / found.length).toBeGreaterThan(0.9)
  expect(shares).toEqual(shares.toSorted((first, second) => first - second))
  expect(shares.at(-1)).toBe(1)
})

test('the tree finds the context that changes the sound, and stays within its limit', () => {
  expect(hmm.classNames).toHaveLength(21)
  expect(hmm.unitOf(b, a, b)).not.toBe(hmm.unitOf(c, a, b))
  expect(hmm.unitOf(a, sil, b)).toBe(hmm.unitOf(c, sil, a))
})

test('durations, pauses and pronunciations are learnt', () => {
  const meanFrames = (phone) =>
    [4, 9, 14].reduce((sum, loop) => sum + 1 / (1 - hmm.data.transitions[phone][loop]), 0)
  expect(meanFrames(c)).toBeGreaterThan(2 * meanFrames(a))
  expect(speller.pauseProbability).toBeLessThan(0.05)
  const [listedFirst, said] = speller.spell('ca').map(({ logProb }) => logProb)
  expect(said).toBe(0)
  expect(listedFirst).toBeLessThan(-3)
})

test('a path scores the sum of its Gaussians’ densities and its arcs', () => {
  const { dimension, means, scales, peaks } = mixtures
  const { features } = examples[0]
  const transcript = transcriptGraph(speller, examples[0].words)
  const noCost = (logProbs) => logProbs.map((logProb) => (logProb > -Infinity ? 0 : logProb))
  const { arcLogProb, startLogProb, endLogProb } = transcript.graph
  const graph = {
    ...transcript.graph,
    arcLogProb: noCost(arcLogProb),
    startLogProb: noCost(startLogProb),
    endLogProb: noCost(endLogProb),
  }
  const [{ alignment, gaussians }] = alignWithGaussians(
    mixtures,
    [{ transcript: { ...transcript, graph }, features }],
    1,
  )
  let total = 0
  gaussians.forEach((gaussian, frame) => {
    total += peaks[gaussian]
    for (let col = 0, at = gaussian * dimension; col < dimension; col++, at++)
      total -= ((features.data[frame * dimension + col] - means[at]) * scales[at]) ** 2
  })
  expect(alignment.score).toBeCloseTo(total, 3)
})

test('in chain classes a phone keeps its times, with three frames in its first class', () => {
  const shape = { topology: 'chain', context: 'left-biphone', phones: hmm.phones }
  const tree = new TreeStatistics(shape, 3)
  results.forEach(({ alignment }, at) =>
    tree.add(examples[at].features, chainStatesInContext(alignment, hmm)),
  )
  const { classes } = tree.grow({ maxStates: 14, minExamples: 10 }, () => {})
  const chain = new HmmModel({ ...shape, classes, transitions: firstTransitions('chain', hmm.phones) })
  expect(chain.unitOf(b, a, b)).not.toBe(chain.unitOf(c, a, b))
  expect(chain.unitOf(b, a, b)).toBe(chain.unitOf(b, a, c))
  const { alignment } = results[0]
  const labels = Array.from(inChainClasses(alignment, hmm, chain).classes, (id) => [
    chain.phones[chain.phoneOfClass[id]],
    chain.stateOfClass[id],
  ])
  expect(labels).toEqual(
    alignment.phones.flatMap(({ phone, start, end }) =>
      Array.from({ length: end - start }, (_, frame) => [phone, Number(frame >= 3)]),
    ),
  )
})
