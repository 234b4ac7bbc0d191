// A task for each kind of model that the decoder searches, small enough to try every sentence in float64.
import { randomFrom } from '../../backend/random.ts'
import { lexiconOf } from '../../text/lexicon.ts'
import { HmmModel } from '../../hmm/model.ts'
import { ctcSpeller } from '../../text/speller.ts'
import { sequencesOf } from './toy-task.ts'

const phones = ['sil', 'a', 'b']
const sayings = {
  a: [['a']],
  ab: [
    ['a', 'b'],
    ['a', 'b', 'b'],
  ],
  ba: [['b', 'a'], ['b']],
}
const secondSaying = Math.log(0.3)
const pauseProbability = 0.2

/** Each state of a phone has three classes, which its contexts share at random. */
function randomHmm(topology, context) {
  const below = randomFrom(3)
  const states = topology === 'chain' ? 2 : 3
  const neighbours = context === 'word-internal' ? [0, 1, 2, 3] : [0, 1, 2]
  const some = () => neighbours.filter(() => below(2) > 0)
  const classes = phones.flatMap((name, phone) =>
    [...Array(states).keys()].flatMap((state) =>
      (phone === 0 ? [0] : [0, 1, 2]).map((variant) => ({
        ...{ name: `${name}${state}${variant}`, phone, state },
        ...(variant > 0 && { lefts: some(), rights: context === 'left-biphone' ? undefined : some() }),
      })),
    ),
  )
  const transitions = phones.map((_, phone) =>
    topology === 'chain'
      ? [1, 0, 0, 0, 0.5, 0.5, 0, 0.5, 0.5]
      : [1, 0, 0, 0, 0.3, 0.6, 0.1, 0, 0, 0.4, 0.6, 0, phone === 0 ? 0.2 : 0, 0, 0.3, 0.5],
  )
  return new HmmModel({ topology, context, phones, classes, transitions })
}

/** For each frame count so far, the best score of a path that has just left `unit`, given the same for entering it. */
export function crossUnit({ classes, probabilities }, { rows, cols, data }, entering) {
  const logProb = (from, to) => Math.log(probabilities[(from + 1) * (classes.length + 1) + to])
  const leaving = [-Infinity]
  let inside = classes.map(() => -Infinity)
  for (let frame = 0; frame < rows; frame++) {
    const before = inside
    inside = classes.map(
      (id, to) =>
        data[frame * cols + id] +
        Math.max(
          entering[frame] + logProb(-1, to),
          ...before.map((score, from) => score + logProb(from, to)),
        ),
    )
    leaving.push(Math.max(...inside.map((score, from) => score + logProb(from, classes.length))))
  }
  return leaving
}

const joinEach = (choices) =>
  choices.reduce((starts, ends) => starts.flatMap((start) => ends.map((end) => [...start, end])), [[]])

function hmmTask(topology, context, frames) {
  const hmm = randomHmm(topology, context)
  const idsOf = (names) => names.map((name) => phones.indexOf(name))
  const isInternal = context === 'word-internal'
  const speller = {
    units: hmm.units,
    pause: hmm.unitOf(0, 0, 0),
    pauseProbability,
    crossWord: isInternal
      ? undefined
      : {
          looksRight: context === 'triphone',
          phoneCount: 3,
          silence: 0,
          phoneOfUnit: hmm.phoneOfUnit,
          unitOf: hmm.unitOf.bind(hmm),
        },
    spell: (word) =>
      (sayings[word] ?? []).map((said, at) => ({
        phones: said,
        units: hmm.unitsOf(idsOf(said)),
        logProb: at * secondSaying,
      })),
  }
  /** `pieces` are the phones of each word or pause. */
  const unitsOf = (pieces) =>
    isInternal ? pieces.flatMap((piece) => hmm.unitsOf(piece)) : hmm.unitsOf(pieces.flat())
  const pause = [
    { said: [], logProb: 0 },
    { said: [0], logProb: Math.log(pauseProbability / (1 - pauseProbability)) },
  ]
  const waysToSay = (word) =>
    sayings[word].map((said, at) => ({
      said: idsOf(said),
      logProb: at * secondSaying + Math.log(1 - pauseProbability),
    }))
  const scorerOf = (scores, lmWeight) => {
    const start = Array.from({ length: scores.rows + 1 }, (_, frame) => (frame === 0 ? 0 : -Infinity))
    const known = new Map([['', start]])
    const after = (units) => {
      if (!known.has(String(units)))
        known.set(String(units), crossUnit(hmm.units[units.at(-1)], scores, after(units.slice(0, -1))))
      return known.get(String(units))
    }
    const scoreOf = (pieces) =>
      pieces.flatMap(({ said }) => said).length > scores.rows
        ? -Infinity
        : after(unitsOf(pieces.map(({ said }) => said)))[scores.rows] +
          pieces.reduce((sum, { logProb }) => sum + lmWeight * logProb, 0)
    return (words) =>
      Math.max(...joinEach([pause, ...words.flatMap((word) => [waysToSay(word), pause])]).map(scoreOf))
  }
  return { speller, classes: hmm.classNames.length, frames, scorerOf, hmm, unitsOf }
}

/** Tries every class at every frame. */
function ctcTask(inventory, frames, labelsOf) {
  const { classNames, blank, separator } = inventory
  const lexicon = lexiconOf(Object.entries(sayings).flatMap(([word, all]) => all.map((said) => [word, said])))
  const paths = sequencesOf([...classNames.keys()], frames)
  const scorerOf = (scores) => {
    const best = new Map()
    for (const path of paths) {
      const labels = path.filter((id, at) => id !== blank && id !== path[at - 1]).map((id) => classNames[id])
      const score = path.reduce((sum, id, frame) => sum + scores.data[frame * scores.cols + id], 0)
      best.set(labels.join(''), Math.max(best.get(labels.join('')) ?? -Infinity, score))
    }
    return (words) =>
      Math.max(
        ...joinEach(words.map(labelsOf)).map(
          (said) => best.get(said.join(classNames[separator] ?? '')) ?? -Infinity,
        ),
      )
  }
  return { speller: ctcSpeller(inventory, lexicon), classes: classNames.length, frames, scorerOf }
}

/** `scorerOf(scores, lmWeight)` gives a sentence's best score, but for its n-grams. No more than four words fit `frames`. */
export const decodingTasks = {
  triphones: hmmTask('three-state', 'triphone', 9),
  'word-internal triphones': hmmTask('three-state', 'word-internal', 9),
  'left biphones of one frame or more': hmmTask('chain', 'left-biphone', 4),
  'CTC over phones': ctcTask(
    { classNames: ['<blank>', 'a', 'b'], blank: 0, separator: null, unit: 'phones' },
    4,
    (word) => sayings[word].map((said) => said.join('')),
  ),
  'CTC over letters': ctcTask(
    { classNames: ['a', 'b', '|', '<blank>'], blank: 3, separator: 2, unit: 'characters' },
    6,
    (word) => [word],
  ),
}
