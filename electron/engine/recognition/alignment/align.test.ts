import { expect, test } from 'vitest'
import { transcriptGraph } from '../../automata/transcript-graph.ts'
import { alignmentAddon } from '../../backend/alignment-kernels.ts'
import { align, mlfSegmentsOf, searchOf, tiersOf } from './align.ts'
import { exhaustiveScore, hmm, randomScores, scoresOfPath, tasks } from '../testing/toy-task.ts'
import { clockOf, standardClock } from '../../schema/frame-clock.ts'

const alignOne = ({ speller }, words, scores, pins?) =>
  align([{ transcript: transcriptGraph(speller, words), scores, pins }], 1)[0]

test.each([
  ['hmm', 14],
  ['triphones', 14],
  ['chain', 7],
  ['phones', 7],
  ['characters', 6],
])('%s: the score is the best of all paths', (name, frames) => {
  const task = tasks[name]
  for (const [seed, words] of [[], ['ba'], ['a', 'a'], ['ba', 'ab'], ['ab', 'ba']].entries()) {
    const scores = randomScores(frames, task.classes, seed)
    expect(alignOne(task, words, scores).score).toBeCloseTo(exhaustiveScore(task.speller, words, scores), 4)
  }
})

test('threads change nothing', () => {
  const transcript = transcriptGraph(tasks.hmm.speller, ['ab', 'ba', 'a', 'ba'])
  const requests = [97, 100, 30].map((frames) => ({
    transcript,
    scores: randomScores(frames, tasks.hmm.classes, frames),
  }))
  expect(align(requests, 3)).toEqual(align(requests, 1))
})

test('pauses and pronunciations follow the sound, and are marked for an MLF', () => {
  const path = [[2], [0], [1, 2]]
    .flatMap((phones) => hmm.unitsOf(phones))
    .flatMap((unit) => hmm.units[unit].classes)
    .flatMap((id) => [id, id])
  const alignment = alignOne(tasks.hmm, ['ba', 'ab'], scoresOfPath(path, tasks.hmm.classes))
  expect([...alignment.classes]).toEqual(path)
  const { words, phones } = tiersOf(alignment, standardClock)
  expect(words).toEqual([
    { text: 'ba', start: 0, end: 6 },
    { text: 'ab', start: 12, end: 24 },
  ])
  expect(phones.map(({ text }) => text)).toEqual(['b', 'a', 'b'])
  const segments = mlfSegmentsOf(alignment, hmm.classNames)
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

test('a pinned boundary is kept, and the others give way', () => {
  const path = [4, 5, 6, 8, 10, 11].flatMap((id) => [id, id])
  const endsOf = (pins) =>
    alignOne(tasks.hmm, ['ab'], scoresOfPath(path, 12), pins).phones?.map(({ end }) => end)
  expect(endsOf([])).toEqual([6, 12])
  expect(endsOf([{ frame: 8, before: 'a', after: 'b' }])).toEqual([8, 12])
  expect(endsOf([{ frame: 3, before: 'sil', after: 'a' }])).toEqual([3, 6, 12])
  const tooEarly = [{ frame: 2, before: 'a', after: 'b' }]
  expect(alignOne(tasks.hmm, ['ab'], scoresOfPath(path, 12), tooEarly).reason).toMatch(/pinned at frame 2/)
})

const searchWith = (transcript, scores, pruning, graphChanges = {}) => {
  const search = searchOf(transcript, scores.rows, pruning)
  const utterances = [{ ...search, graph: { ...search.graph, ...graphChanges }, scores }]
  return alignmentAddon().bestPaths({ utterances, threads: 1 })[0]
}

test('however narrow the beam, a transcript that fits its frames is aligned', () => {
  const transcript = transcriptGraph(tasks.triphones.speller, Array(50).fill('ab'))
  const narrow = { beam: 0.1, maxActive: 1 }
  const onlySilence = (frames) => scoresOfPath(Array(frames).fill(0), 13)
  expect(searchWith(transcript, onlySilence(310), narrow)).toBeGreaterThan(-Infinity)
  expect(searchWith(transcript, onlySilence(299), narrow)).toBe(-Infinity)
})

test('the addon refuses a graph that points outside itself or the scores', () => {
  const transcript = transcriptGraph(tasks.hmm.speller, ['ab'])
  const { classOf, arcTarget, firstArc } = transcript.graph
  const run = (changes) => () =>
    searchWith(transcript, randomScores(9, 12, 1), { beam: 9, maxActive: 9 }, changes)
  expect(run({ classOf: classOf.with(0, 12) })).toThrow(/classOf/)
  expect(run({ classOf: classOf.with(0, -1) })).toThrow(/junctions/)
  expect(run({ arcTarget: arcTarget.with(0, -1) })).toThrow(/arcTarget/)
  expect(run({ firstArc: firstArc.with(1, 999) })).toThrow(/firstArc/)
})
