import { describe, expect, test } from 'vitest'
import { orderLattice } from '../../formats/word-lattice.ts'
import { align, pauseWord, transcriptGraph } from '../alignment/align.ts'
import { Decoder } from './decoder.ts'
import { unigramModel } from '../../automata/language-model.ts'
import {
  randomNgrams,
  randomScores,
  scoresOfPath,
  sequencesOf,
  tasks,
  unitScore,
  vocabulary,
} from '../testing/toy-task.ts'

const wide = { lmWeight: 0.7, wordPenalty: 1.5, beam: 1000, maxActive: 100_000, threads: 2 }

describe.each([
  ['hmm', 14],
  ['phones', 4],
  ['characters', 8],
])('%s', (name, frames) => {
  const { speller, classes } = tasks[name]
  const sentences = [0, 1, 2, 3, 4].flatMap((length) => sequencesOf(vocabulary, length))
  const transcripts = sentences.map((words) => transcriptGraph(speller, words))

  test.each([1, 2, 3, 4])('finds the best of all sentences under a %i-gram model', (order) => {
    const { model, logProbOf } = randomNgrams(order, order)
    const utterances = [1, 2, 3, 4, 5, 6].map((seed) => randomScores(frames, classes, 10 * order + seed))
    new Decoder(speller, model).decode(utterances, wide).forEach(({ words, score }, index) => {
      const totals = align(
        transcripts.map((transcript) => ({ transcript, scores: utterances[index] })),
        1,
      ).map(
        ({ score = -Infinity }, at) =>
          score + wide.lmWeight * logProbOf(sentences[at]) + wide.wordPenalty * sentences[at].length,
      )
      expect(score).toBeCloseTo(Math.max(...totals), 3)
      expect(words).toEqual(sentences[totals.indexOf(Math.max(...totals))])
    })
  })
})

describe('lattices', () => {
  const { speller, classes } = tasks.hmm
  const { model, logProbOf } = randomNgrams(2, 5)
  const decoder = new Decoder(speller, model)
  const scores = randomScores(30, classes, 2)

  function pathsOf(lattice, node = lattice.nodeFrames.length - 1) {
    if (node === 0) return [{ words: [], arcs: [], lm: 0, score: 0 }]
    const arcs = [...lattice.arcTo.keys()].filter((arc) => lattice.arcTo[arc] === node)
    return arcs.flatMap((arc) => {
      const words = [lattice.wordNames[lattice.arcWord[arc]]].filter((word) => word !== pauseWord)
      const score =
        lattice.arcAcoustic[arc] + wide.lmWeight * lattice.arcLm[arc] + wide.wordPenalty * words.length
      return pathsOf(lattice, lattice.arcFrom[arc]).map((path) => ({
        words: [...path.words, ...words],
        arcs: [...path.arcs, arc],
        lm: path.lm + lattice.arcLm[arc],
        score: path.score + score,
      }))
    })
  }

  test('every arc is on a path within the beam, and the best path is the decoder’s', () => {
    const [lattice] = decoder.lattices([scores], wide, 6)
    expect(orderLattice(lattice, { file: 'lattice' })).toBe(lattice)
    const paths = pathsOf(lattice).sort((a, b) => b.score - a.score)
    const [best] = decoder.decode([scores], wide)
    expect(paths[0]).toMatchObject({ words: best.words, score: expect.closeTo(best.score, 3) })
    expect(new Set(paths.map(({ words }) => String(words))).size).toBeGreaterThan(5)
    const arcsInBeam = new Set(
      paths.filter(({ score }) => score > best.score - 6.001).flatMap(({ arcs }) => arcs),
    )
    expect(arcsInBeam.size).toBe(lattice.arcTo.length)
    for (const { words, lm } of paths) expect(lm).toBeCloseTo(logProbOf(words), 4)
  })

  test('the phone boundaries give back each arc’s acoustic score', () => {
    const [{ nodeFrames, arcFrom, arcAcoustic, arcUnitStart, units, unitFrames }] = decoder.lattices(
      [scores],
      wide,
      6,
    )
    arcAcoustic.forEach((acoustic, arc) => {
      let [frame, sum] = [nodeFrames[arcFrom[arc]], 0]
      for (let at = arcUnitStart[arc]; at < arcUnitStart[arc + 1]; at++)
        sum += unitScore(speller.units[units[at]], scores, frame, (frame += unitFrames[at]))
      expect(acoustic).toBeCloseTo(sum, 3)
    })
  })

  test('an utterance too short for any word has none, and decodes to nothing', () => {
    const utterances = [randomScores(2, classes, 1), randomScores(0, classes, 1)]
    expect(decoder.lattices(utterances, wide, 6)).toEqual([null, null])
    expect(decoder.decode(utterances, wide).map(({ words }) => words)).toEqual([[], []])
  })
})

test('a narrow beam and greedy decoding both read a clear path', () => {
  const scores = scoresOfPath([3, 0, 0, 1, 2, 2, 3, 1, 3, 0, 2, 0], 4)
  const decoder = new Decoder(tasks.characters.speller, unigramModel(vocabulary, []))
  expect(decoder.decode([scores], { ...wide, beam: 4, maxActive: 3 })[0].words).toEqual(['ab', 'ba', 'a'])
})

test('words that cannot be spelt are listed, and all of them are an error', () => {
  expect(new Decoder(tasks.hmm.speller, randomNgrams(1, 1).model).unspelt).toEqual(['unheard'])
  expect(() => new Decoder(tasks.hmm.speller, unigramModel(['zoo'], []))).toThrow(/"zoo"/)
})

test('a unigram model adds one to each count', () => {
  const { words, orders } = unigramModel(['a', 'b'], [['a', 'a', 'unknown']])
  expect(words).toEqual(['a', 'b', '</s>'])
  expect([...orders[0].logProbs]).toEqual([3, 1, 2].map((count) => Math.fround(Math.log(count / 6))))
})
