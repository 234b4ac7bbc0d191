import { describe, expect, test } from 'vitest'
import { randomFrom } from '../../../backend/random.ts'
import { hmmSpeller } from '../../../hmm/speller.ts'
import { monophones } from '../../../hmm/topologies.ts'
import { standardClock } from '../../../schema/frame-clock.ts'
import { lexiconOf } from '../../../text/lexicon.ts'
import { ctcSpeller } from '../../../text/speller.ts'
import { meanBoundaries } from './boundaries.ts'
import { alignSound } from './long-sound.ts'
import { timedWords } from './timed-words.ts'
import { alignWindow } from './window.ts'

const letters = [...'abcdefghijkl']
const below = randomFrom(7)
const randomWord = () => {
  const word = []
  while (word.length < 4) word.push(letters.filter((letter) => letter !== word.at(-1))[below(11)])
  return word.join('')
}
const vocabulary = Array.from({ length: 400 }, randomWord)
const randomText = (count) => Array.from({ length: count }, () => vocabulary[below(vocabulary.length)])

const hmm = monophones(['sil', ...letters])
const tokens = { classNames: ['<blank>', '|', ...letters], blank: 0, separator: 1, unit: 'characters' }
const models = {
  hmm: {
    speller: hmmSpeller(hmm, lexiconOf(vocabulary.map((word) => [word, [...word]]))),
    sounds: { ofClass: hmm.phoneOfClass, pause: 0 },
    clock: standardClock,
    framesOf: (letter) => [0, 0, 1, 1, 2, 2].map((state) => 3 * hmm.phoneId(letter) + state),
    gap: [0, 0, 1, 1, 1, 2, 2],
  },
  ctc: {
    speller: ctcSpeller(tokens),
    sounds: { ofClass: Int32Array.from(tokens.classNames.keys()), pause: 0 },
    clock: { ...standardClock, subsampling: 4 },
    framesOf: (letter) => [tokens.classNames.indexOf(letter), 0],
    gap: [1, 0],
  },
}

/** Scores that favour the words that are said. `longest` is the most frames that were asked for at once. */
function speak({ framesOf, gap, sounds }, words) {
  const classes = []
  const starts = words.map((word, at) => {
    if (at > 0) classes.push(...gap)
    return classes.push(...[...word].flatMap(framesOf)) - word.length * framesOf('a').length
  })
  const cols = sounds.ofClass.length
  const data = new Float32Array(classes.length * cols).map(() => -9 - below(300) / 100)
  classes.forEach((id, frame) => (data[frame * cols + id] = 0))
  const sound = {
    frames: classes.length,
    longest: 0,
    scoresOf(first, end) {
      sound.longest = Math.max(sound.longest, end - first)
      return { rows: end - first, cols, data: data.subarray(first * cols, end * cols) }
    },
  }
  return { sound, starts }
}

function timed(model, sound, text) {
  const seconds = sound.frames * model.clock.shiftSeconds * model.clock.subsampling
  const alignment = alignSound(model, sound, text, () => {})
  return { alignment, ...timedWords(alignment, text, model.clock, sound.frames, { start: 0, end: seconds }) }
}

describe.each(['hmm', 'ctc'])('with %s scores', (kind) => {
  const model = models[kind]

  test('a long sound is aligned around speech that the text lacks and text that was not read', () => {
    const [opening, first, aside, second, unread, third] = [200, 150, 40, 150, 900, 150].map(randomText)
    const { sound, starts } = speak(model, [...opening, ...first, ...aside, ...second, ...third])
    const { alignment, doubtful } = timed(model, sound, [...first, ...second, ...unread, ...third])
    const range = (from, count) => Array.from({ length: count }, (_, at) => from + at)
    const indices = new Set(alignment.words.map(({ index }) => index))
    const edges = [...indices].filter((index) => !indices.has(index - 1) || !indices.has(index + 1))
    expect(edges).toEqual([0, 299, 1200, 1349])
    const trueStarts = [...range(200, 150), ...range(390, 300)].map((said) => starts[said])
    expect(alignment.words.filter(({ start }, at) => Math.abs(start - trueStarts[at]) > 0.5)).toEqual([])
    expect(doubtful.map(({ kind }) => kind)).toEqual(['unsaid', 'untranscribed', 'untranscribed'])
    expect(doubtful[0].reason).toMatch(/^900 words not heard/)
    expect(sound.longest).toBeLessThan(sound.frames / 4)
  })

  test('a text that has nothing to do with a long sound gets next to no times', () => {
    const { sound } = speak(model, randomText(400))
    const { words, doubtful } = timed(model, sound, randomText(400))
    expect(words.length).toBeLessThan(40)
    expect(doubtful.reduce((sum, { severity }) => sum + severity, 0)).toBeGreaterThan(200)
  })

  test('a word with no pronunciation takes the speech that is left for it', () => {
    const [before, between, after] = vocabulary
    const { sound, starts } = speak(model, [before, between, after])
    const { alignment, words, doubtful } = timed(model, sound, [before, '[laughter]', after])
    expect(alignment.words.map(({ start }) => Math.round(start))).toEqual(starts)
    expect(words.map(({ confidence }) => Math.round(confidence))).toEqual([1, 0, 1])
    expect(doubtful).toMatchObject([{ reason: 'no pronunciation for "[laughter]"' }])
  })
})

test('words that the user has checked all get times, and a wrong one gets little confidence', () => {
  const { sound } = speak(models.hmm, ['abcd', 'efgh'])
  const speller = hmmSpeller(hmm, lexiconOf(['abcd', 'ijkl'].map((word) => [word, [...word]])))
  const scores = sound.scoresOf(0, sound.frames)
  const { words } = alignWindow({ ...models.hmm, speller }, scores, ['abcd', 'ijkl'], 'checked')
  expect(words.map(({ phones }) => phones.map(({ confidence }) => Math.round(confidence)))).toEqual([
    [1, 1, 1, 1],
    [0, 0, 0, 0],
  ])
})

test('a model that can hardly tell one sound from another leaves out no word', () => {
  const cols = hmm.classNames.length
  const data = new Float32Array(600 * cols).map((_, at) => (at % cols < 3 ? 1 : -below(100) / 100))
  const text = randomText(12)
  const { words } = alignWindow(models.hmm, { rows: 600, cols, data }, text, 'whole')
  expect(words.map(({ index }) => index)).toEqual([...text.keys()])
})

test('a boundary’s mean is that of every way to divide the frames', () => {
  const classes = Int32Array.of(0, 0, 1, 1, 2, 2)
  const scores = { rows: 6, cols: 3, data: new Float32Array(18).map(() => -below(600) / 100) }
  let [total, firstMoment, secondMoment] = [0, 0, 0]
  for (let first = 1; first < 5; first++) {
    for (let second = first + 1; second < 6; second++) {
      const path = Array.from(classes, (_, frame) => Number(frame >= first) + Number(frame >= second))
      const weight = Math.exp(0.3 * path.reduce((sum, id, frame) => sum + scores.data[3 * frame + id], 0))
      total += weight
      firstMoment += weight * first
      secondMoment += weight * second
    }
  }
  expect([...meanBoundaries(classes, scores, new Float32Array(6)).values()]).toEqual(
    [0, firstMoment / total, secondMoment / total, 6].map((mean) => expect.closeTo(mean, 9)),
  )
})

test('a boundary lies where the posteriors cross, however rare one of its classes is', () => {
  const logPriors = Float64Array.of(0.001, 0.2).map(Math.log)
  const posteriorOf = (frame, id) => 1 / (1 + Math.exp((id === 0 ? 1 : -1) * (frame - 19.5)))
  const data = new Float32Array(80).map((_, at) => Math.log(posteriorOf(at >> 1, at % 2)) - logPriors[at % 2])
  const classes = new Int32Array(40).map((_, frame) => Number(data[2 * frame + 1] > data[2 * frame]))
  expect(classes.indexOf(1)).toBe(25)
  const means = meanBoundaries(classes, { rows: 40, cols: 2, data }, new Float32Array(40), logPriors)
  expect(means.get(25)).toBeCloseTo(20, 1)
})
