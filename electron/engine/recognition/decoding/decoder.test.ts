import { describe, expect, test } from 'vitest'
import { compileNgrams, unigramModel } from '../../automata/language-model.ts'
import { pauseWord } from '../alignment/align.ts'
import { crossUnit, decodingTasks } from '../testing/decoding-tasks.ts'
import { randomNgrams, randomScores, scoresOfPath, sequencesOf } from '../testing/toy-task.ts'
import { Decoder } from './decoder.ts'

const wide = { lmWeight: 0.7, wordPenalty: 1.5, beam: 1000, maxActive: 100_000, threads: 2 }
const vocabulary = ['a', 'ab', 'ba']
const sentences = [0, 1, 2, 3, 4].flatMap((length) => sequencesOf(vocabulary, length))

describe.each(Object.entries(decodingTasks))('%s', (_, { speller, classes, frames, scorerOf }) => {
  const utterances = [1, 2, 3, 4].map((seed) => randomScores(frames, classes, seed))
  const acoustic = utterances.map((scores) => sentences.map(scorerOf(scores, wide.lmWeight)))

  test.each([1, 2, 3, 4])('finds the best of all sentences under a %i-gram model', (order) => {
    const { model, logProbOf } = randomNgrams(order, order)
    new Decoder(speller, compileNgrams(model)).decode(utterances, wide).forEach((found, index) => {
      const totals = sentences.map(
        (words, at) =>
          acoustic[index][at] + wide.lmWeight * logProbOf(words) + wide.wordPenalty * words.length,
      )
      const best = Math.max(...totals)
      expect(found).toMatchObject({
        words: sentences[totals.indexOf(best)],
        score: expect.closeTo(best, 3),
        isWhole: true,
      })
    })
  })
})

describe.each(['triphones', 'left biphones of one frame or more'])('lattices of %s', (name) => {
  const { speller, classes, hmm, unitsOf } = decodingTasks[name]
  const decoder = new Decoder(speller, compileNgrams(randomNgrams(2, 5).model))
  const scores = randomScores(name === 'triphones' ? 24 : 9, classes, 2)
  const [lattice] = decoder.lattices([scores], wide, 5)
  const unitsOfArc = (arc) => [
    ...lattice.units.subarray(lattice.arcUnitStart[arc], lattice.arcUnitStart[arc + 1]),
  ]

  function pathsTo(node) {
    if (node === 0) return [{ words: [], arcs: [], score: 0 }]
    const arcs = [...lattice.arcTo.keys()].filter((arc) => lattice.arcTo[arc] === node)
    return arcs.flatMap((arc) => {
      const words = [lattice.wordNames[lattice.arcWord[arc]]].filter((word) => word !== pauseWord)
      const score =
        lattice.arcAcoustic[arc] + wide.lmWeight * lattice.arcLm[arc] + wide.wordPenalty * words.length
      return pathsTo(lattice.arcFrom[arc]).map((path) => ({
        words: [...path.words, ...words],
        arcs: [...path.arcs, arc],
        score: path.score + score,
      }))
    })
  }
  const paths = pathsTo(lattice.nodeFrames.length - 1).sort((a, b) => b.score - a.score)

  test('every arc is on a path within the beam, and the best path is the decoder’s', () => {
    const [best] = decoder.decode([scores], wide)
    expect(paths[0]).toMatchObject({ words: best.words, score: expect.closeTo(best.score, 3) })
    expect(new Set(paths.map(({ words }) => String(words))).size).toBeGreaterThan(5)
    const arcsInBeam = new Set(
      paths.filter(({ score }) => score > best.score - 5.001).flatMap(({ arcs }) => arcs),
    )
    expect(arcsInBeam.size).toBe(lattice.arcTo.length)
  })

  test('along every path, each unit is its phone’s between the phones beside it', () => {
    for (const { arcs } of paths.slice(0, 500)) {
      const units = arcs.flatMap(unitsOfArc)
      expect(units).toEqual(unitsOf([units.map((unit) => hmm.phoneOfUnit[unit])]))
    }
  })

  test('the phone boundaries give back each arc’s acoustic score', () => {
    lattice.arcAcoustic.forEach((acoustic, arc) => {
      let [frame, sum] = [lattice.nodeFrames[lattice.arcFrom[arc]], 0]
      unitsOfArc(arc).forEach((unit, at) => {
        const entering = Array.from({ length: scores.rows }, (_, each) => (each === frame ? sum : -Infinity))
        frame += lattice.unitFrames[lattice.arcUnitStart[arc] + at]
        sum = crossUnit(speller.units[unit], scores, entering)[frame]
      })
      expect(acoustic).toBeCloseTo(sum, 3)
    })
  })
})

describe('a long utterance, whose history is collected many times', () => {
  const { speller, classes } = decodingTasks.triphones
  const decoder = new Decoder(speller, compileNgrams(randomNgrams(3, 7).model))
  const scores = randomScores(3000, classes, 4)
  const [best] = decoder.decode([scores], wide)

  test('has the same best path in its lattice, whose units fill its frames', () => {
    const [rivals] = decoder.rivals([scores], { ...wide, priorScale: 0 }, 3)
    expect(rivals.bestWith({ ...wide, priorScale: 0 })).toEqual(best.words)
    const [{ nodeFrames, arcFrom, arcTo, arcUnitStart, unitFrames }] = decoder.lattices([scores], wide, 3)
    const filled = arcFrom.map((_, arc) =>
      unitFrames.subarray(arcUnitStart[arc], arcUnitStart[arc + 1]).reduce((a, b) => a + b),
    )
    expect(filled).toEqual(arcFrom.map((from, arc) => nodeFrames[arcTo[arc]] - nodeFrames[from]))
  })

  test('loses nothing in an ordinary beam', () => {
    expect(decoder.decode([scores], { ...wide, beam: 16 })[0].words).toEqual(best.words)
  })
})

test('look-ahead keeps a word that only its trigram favours, where one path survives a frame', () => {
  const ngram = (words, logProb) => ({
    words: Int32Array.from(words),
    logProbs: Float32Array.from(logProb),
    backoffs: new Float32Array(logProb.length),
  })
  const lm = compileNgrams({
    words: ['<s>', 'a', 'ab', 'ba'],
    orders: [ngram([0, 1, 2, 3], [-99, -1, -1, -9]), ngram([0, 1], [-1]), ngram([0, 1, 3], [-0.1])],
  })
  // "a", then frames that suit "ab" and "ba" alike.
  const scores = scoresOfPath([0, 2, 0, 0], 4)
  scores.data[2 * 4 + 1] = scores.data[3 * 4 + 1] = 0
  const decoder = new Decoder(decodingTasks['CTC over letters'].speller, lm)
  expect(decoder.decode([scores], { ...wide, wordPenalty: 0, beam: 2, maxActive: 1 })[0].words).toEqual([
    'a',
    'ba',
  ])
})

describe('rescoring a lattice', () => {
  const { speller, classes } = decodingTasks['CTC over letters']
  const settings = { ...wide, priorScale: 0.5 }

  test('gives what a search with those weights gives', () => {
    const decoder = new Decoder(speller, compileNgrams(randomNgrams(2, 1).model))
    const utterances = [1, 2, 3, 4, 5, 6, 7, 8].map((seed) => randomScores(3, classes, seed))
    const found = decoder.rivals(utterances, settings, 1000)
    const others = { ...settings, lmWeight: 3, wordPenalty: 6 }
    const searched = decoder.decode(utterances, others).map(({ words }) => words)
    expect(found.map((rivals) => rivals.bestWith(others))).toEqual(searched)
    expect(searched).not.toEqual(found.map((rivals) => rivals.bestWith(settings)))
  })

  test('turns to a rare label at the prior scale where it draws level', () => {
    // After "a", the blank leads "b" by 1 at a scale of 0.5, and their log priors differ by 4.
    const scores = scoresOfPath([0, 3], classes)
    scores.data[classes + 1] = -1
    const decoder = new Decoder(speller, unigramModel(vocabulary, []))
    const [rivals] = decoder.rivals([scores], settings, 5, [-3, -4.5, -2, -0.5])
    expect([0.74, 0.76].map((priorScale) => rivals.bestWith({ ...settings, priorScale }))).toEqual([
      ['a'],
      ['ab'],
    ])
  })
})

test('each word has its frames', () => {
  const decoder = new Decoder(decodingTasks['CTC over letters'].speller, unigramModel(vocabulary, []))
  const [{ words, spans }] = decoder.decode([scoresOfPath([3, 0, 0, 1, 2, 2, 3, 1, 3, 0, 2, 0], 4)], wide)
  expect(words.map((word, at) => `${word} ${spans[at].join('-')}`)).toEqual(['ab 1-4', 'ba 7-10', 'a 11-12'])
})

test('a search that cannot end says so, and has no lattice', () => {
  const { speller, classes } = decodingTasks.triphones
  const decoder = new Decoder(speller, unigramModel(vocabulary, []))
  const broken = randomScores(20, classes, 1)
  broken.data.fill(NaN, 15 * classes)
  const utterances = [randomScores(1, classes, 1), randomScores(0, classes, 1), broken]
  expect(decoder.lattices(utterances, wide, 6)).toEqual([null, null, null])
  expect(decoder.decode(utterances, wide)).toMatchObject(
    utterances.map(() => ({ words: [], isWhole: false })),
  )
  expect(() => decoder.decode([randomScores(5, 2, 1)], wide)).toThrow(/2 classes/)
})

test('words that cannot be spelt are listed, and all of them are an error', () => {
  const { speller } = decodingTasks.triphones
  expect(new Decoder(speller, compileNgrams(randomNgrams(1, 1).model)).unspelt).toEqual(['unheard'])
  expect(() => new Decoder(speller, unigramModel(['zoo'], []))).toThrow(/"zoo"/)
})
