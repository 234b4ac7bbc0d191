// A task small enough to search by trying everything, and plain versions of the searches to compare with.
import { lexiconOf } from '../../text/lexicon.ts'
import { randomFrom } from '../../backend/random.ts'
import { HmmModel } from '../../hmm/model.ts'
import { monophones } from '../../hmm/topologies.ts'
import { wordInternalHmms } from '../../hmm/word-internal.ts'
import { ctcSpeller } from '../../text/speller.ts'
import { hmmSpeller } from '../../hmm/speller.ts'

const lexicon = lexiconOf([
  ['a', ['a']],
  ['ab', ['a', 'b']],
  ['ba', ['b', 'a']],
  ['ba', ['b']],
])
export const vocabulary = [...lexicon.entries.keys()]
export const hmm = wordInternalHmms(
  'sil_s2 sil_s3 sil_s4 a_s2 #-a_s2 a_s3 a_s4 a+#_s4 b_s2 #-b_s2 b_s3 b_s4'.split(' '),
  'state.list',
)

/** Monophones of sil, a and b, with further classes for some contexts. */
function tied(topology, context, classes) {
  const { data } = monophones(['sil', 'a', 'b'], topology)
  const named = classes.map((each, at) => ({ name: `tied${at}`, ...each }))
  return new HmmModel({ ...data, context, classes: [...data.classes, ...named] })
}
export const triphones = tied('three-state', 'triphone', [
  { phone: 1, state: 0, lefts: [1] },
  { phone: 1, state: 2, rights: [0, 2] },
  { phone: 2, state: 1, lefts: [0, 2] },
  { phone: 2, state: 2, rights: [1] },
])
export const chain = tied('chain', 'left-biphone', [
  { phone: 1, state: 0, lefts: [2] },
  { phone: 2, state: 1, lefts: [0] },
])
export const characters = {
  classNames: ['a', 'b', '|', '<blank>'],
  blank: 3,
  separator: 2,
  unit: 'characters',
}
const phones = { classNames: ['<blank>', 'a', 'b'], blank: 0, separator: null, unit: 'phones' }

export const tasks = {
  hmm: { speller: hmmSpeller(hmm, lexicon), classes: 12 },
  triphones: { speller: hmmSpeller(triphones, lexicon), classes: 13 },
  chain: { speller: hmmSpeller(chain, lexicon), classes: 8 },
  phones: { speller: ctcSpeller(phones, lexicon), classes: 3 },
  characters: { speller: ctcSpeller(characters), classes: 4 },
}

export function randomScores(rows, cols, seed) {
  const below = randomFrom(seed)
  return { rows, cols, data: new Float32Array(rows * cols).map(() => -below(1e6) / 2e5) }
}

/** 0 for the class that `path` gives each frame, and -10 for the rest. */
export function scoresOfPath(path, cols) {
  const data = new Float32Array(path.length * cols).fill(-10)
  path.forEach((id, frame) => (data[frame * cols + id] = 0))
  return { rows: path.length, cols, data }
}

export function sequencesOf(items, length) {
  return length === 0
    ? [[]]
    : sequencesOf(items, length - 1).flatMap((start) => items.map((item) => [...start, item]))
}

/** The best score of one unit over frames [start, end), by trying every sequence of its states. */
export function unitScore({ classes, probabilities }, { cols, data }, start, end, row = 0) {
  const logProb = (column) => Math.log(probabilities[row * (classes.length + 1) + column])
  if (start === end) return logProb(classes.length)
  const continuations = classes.map((id, state) =>
    logProb(state) === -Infinity
      ? -Infinity
      : logProb(state) +
        data[start * cols + id] +
        unitScore({ classes, probabilities }, { cols, data }, start + 1, end, state + 1),
  )
  return Math.max(...continuations)
}

function unitSequenceScore(speller, [unit, ...rest], scores, start = 0) {
  if (unit === undefined) return start === scores.rows ? 0 : -Infinity
  let best = -Infinity
  const shortest = speller.units[unit].classes.length === 3 ? 3 : 1
  for (let end = start + shortest; end <= scores.rows - shortest * rest.length; end++) {
    best = Math.max(
      best,
      unitScore(speller.units[unit], scores, start, end) + unitSequenceScore(speller, rest, scores, end),
    )
  }
  return best
}

function inContext({ crossWord }, units) {
  if (!crossWord) return units
  const phones = units.map((unit) => crossWord.phoneOfUnit[unit])
  return phones.map((phone, at) => crossWord.unitOf(phones[at - 1] ?? 0, phone, phones[at + 1] ?? 0))
}

const joinEach = (choices) =>
  choices.reduce((starts, ends) => starts.flatMap((start) => ends.map((end) => [...start, ...end])), [[]])

/** The best score of a transcript, by trying every pronunciation, pause and segmentation, or every CTC path. */
export function exhaustiveScore(speller, words, scores) {
  const spellings = words.map((word) => speller.spell(word).map(({ units }) => units))
  if (speller.blank === undefined) {
    const pause = [[], [speller.pause]]
    const sequences = joinEach([pause, ...spellings.flatMap((choices) => [choices, pause])])
    return Math.max(
      ...sequences.map((units) => unitSequenceScore(speller, inContext(speller, units), scores)),
    )
  }
  const between = [speller.separator === undefined ? [] : [speller.separator]]
  const targets = new Set(
    joinEach(spellings.flatMap((choices, at) => (at > 0 ? [between, choices] : [choices]))).map(String),
  )
  const totals = sequencesOf([...speller.units.keys()], scores.rows)
    .filter((path) =>
      targets.has(String(path.filter((id, at) => id !== speller.blank && id !== path[at - 1]))),
    )
    .map((path) => path.reduce((sum, id, frame) => sum + scores.data[frame * scores.cols + id], 0))
  return Math.max(...totals)
}

/** A model with a random part of the longer n-grams, in no order, and its probability by the back-off definition. */
export function randomNgrams(order, seed) {
  const below = randomFrom(seed)
  const words = ['</s>', 'unheard', ...vocabulary, '<s>']
  const listed = new Map([['', { backoff: 0 }]])
  const orders = Array.from({ length: order }, (_, index) => {
    const ngrams = sequencesOf(words, index + 1).filter(
      (ngram) => listed.has(String(ngram.slice(0, -1))) && (index === 0 || below(3) > 0),
    )
    if (index > 0) ngrams.reverse()
    const [logProbs, backoffs] = [0, 1].map(() => Float32Array.from(ngrams, () => -below(3000) / 1000))
    ngrams.forEach((ngram, at) => listed.set(String(ngram), { logProb: logProbs[at], backoff: backoffs[at] }))
    return { words: Int32Array.from(ngrams.flat(), (word) => words.indexOf(word)), logProbs, backoffs }
  })
  const conditional = (ngram) =>
    listed.get(String(ngram))?.logProb ??
    (listed.get(String(ngram.slice(0, -1)))?.backoff ?? 0) + conditional(ngram.slice(1))
  const logProbOf = (sentence) =>
    ['<s>', ...sentence, '</s>'].reduce(
      (sum, _, at, all) => (at === 0 ? 0 : sum + conditional(all.slice(Math.max(0, at + 1 - order), at + 1))),
      0,
    )
  return { model: { words, orders }, logProbOf }
}
