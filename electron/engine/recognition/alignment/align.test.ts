import { expect, test } from 'vitest'
import { align, mlfSegmentsOf, tiersOf, transcriptGraph } from './align.ts'
import { searchAddon } from '../../backend/search-kernels.ts'
import { exhaustiveScore, hmm, randomScores, scoresOfPath, tasks } from '../testing/toy-task.ts'
import { clockOf, standardClock } from '../../schema/frame-clock.ts'

const alignOne = ({ speller }, words, scores, maxCells?) =>
  align([{ transcript: transcriptGraph(speller, words), scores }], 1, maxCells)[0]

test.each([
  ['hmm', 14],
  ['phones', 7],
  ['characters', 6],
])('%s: the score is the best of all paths', (name, frames) => {
  const task = tasks[name]
  for (const [seed, words] of [[], ['ba'], ['a', 'a'], ['ba', 'ab'], ['ab', 'ba']].entries()) {
    const scores = randomScores(frames, task.classes, seed)
    expect(alignOne(task, words, scores).score).toBeCloseTo(exhaustiveScore(task.speller, words, scores), 4)
  }
})

test('checkpoints and threads change nothing', () => {
  const transcript = transcriptGraph(tasks.hmm.speller, ['ab', 'ba', 'a', 'ba'])
  const requests = [97, 100, 30].map((frames) => ({
    transcript,
    scores: randomScores(frames, tasks.hmm.classes, frames),
  }))
  expect(align(requests, 3, 1)).toEqual(align(requests, 1))
})

test('pauses and pronunciations follow the sound, and are marked for an MLF', () => {
  const statesOf = (unit) => hmm.units[hmm.unitIds.get(unit)].senones
  const path = ['#-b+#', 'sil', '#-a+b', 'a-b+#'].flatMap(statesOf).flatMap((id) => [id, id])
  const alignment = alignOne(tasks.hmm, ['ba', 'ab'], scoresOfPath(path, tasks.hmm.classes))
  expect([...alignment.classes]).toEqual(path)
  const { words, phones } = tiersOf(alignment, standardClock)
  expect(words).toEqual([
    { text: 'ba', start: 0, end: 6 },
    { text: 'ab', start: 12, end: 24 },
  ])
  expect(phones.map(({ text }) => text)).toEqual(['b', 'a', 'b'])
  const segments = mlfSegmentsOf(alignment, hmm.senones)
  expect(segments).toHaveLength(12)
  expect(segments.filter(({ unit }) => unit).map(({ start, word }) => [start, word])).toEqual([
    [0, 'ba'],
    [6, '<sil>'],
    [12, 'ab'],
    [18, undefined],
  ])
})

test('a CTC word ends 120 ms after its last label starts, or where that label ends', () => {
  const alignment = alignOne(tasks.characters, ['AB', 'a'], scoresOfPath([3, 0, 3, 1, 3, 2, 3, 0, 0, 3], 4))
  expect(tiersOf(alignment, clockOf(0.06), 3).words).toEqual([
    { text: 'AB', start: 1, end: 5 },
    { text: 'a', start: 7, end: 9 },
  ])
})

test('what cannot be aligned is skipped with a reason', () => {
  expect(transcriptGraph(tasks.hmm.speller, ['a', 'zoo']).reason).toMatch(/"zoo".*lexicon/)
  for (const scores of [
    randomScores(5, 12, 1),
    randomScores(0, 12, 1),
    { rows: 9, cols: 12, data: new Float32Array(108).fill(NaN) },
  ])
    expect(alignOne(tasks.hmm, ['ab'], scores).reason).toMatch(/no path fits/)
})

test('the addon refuses a graph that points outside itself or the scores', () => {
  const { graph, endLogProb } = transcriptGraph(tasks.hmm.speller, ['ab'])
  const run = (changes) => () =>
    searchAddon().bestPaths({
      utterances: [
        {
          graph: { ...graph, ...changes },
          endLogProb,
          scores: randomScores(9, 12, 1),
          path: new Int32Array(9),
        },
      ],
      maxCells: 999,
      threads: 1,
    })
  expect(run({ classOf: graph.classOf.with(0, 12) })).toThrow(/classOf/)
  expect(run({ arcTarget: graph.arcTarget.with(0, -1) })).toThrow(/arcTarget/)
  expect(run({ firstArc: graph.firstArc.with(1, 999) })).toThrow(/firstArc/)
})
