import { describe, expect, it } from 'vitest'
import { forSeeds, seededRandom } from '../../../../e2e/support/random.ts'
import { graph } from '../../index.ts'
import { cntkHmm } from '../../corpus/lattices/cntk-family.ts'
import { crossEntropyOverBeam, crossEntropyOverBeamLoss, hmmBeamLoss, scoreHmmBeam } from '../public.ts'
import {
  expectAllClose,
  finiteDifferences,
  logSumExp,
  matrixOf,
  rowOf,
  scoreTogether,
} from '../testing/checks.ts'

const beamSize = 2

/** Three expansions with empty slots anywhere, and the paths that they give, found by growing every prefix. */
function randomSearch(random) {
  const expansions = []
  let prefixes = [{ score: 0, isGold: true }]
  let ending
  for (let index = 0; index < 3; index++) {
    const scores = prefixes.map(() => Array.from({ length: 2 + random.below(2) }, () => 2 * random.normal()))
    const candidates = scores.map((row, at) => {
      const first = random.below(row.length)
      return [
        at > 0 && random.below(3) === 0 ? -1 : first,
        random.below(3) === 0 ? -1 : (first + 1) % row.length,
      ]
    })
    const goldRow = prefixes.findIndex(({ isGold }) => isGold)
    const gold = ending ? -1 : random.below(scores[goldRow].length)
    const goldScore = ending ? NaN : prefixes[goldRow].score + scores[goldRow][gold]
    expansions.push({ scores, candidates, gold })
    prefixes = prefixes.flatMap(({ score, isGold }, row) =>
      candidates[row]
        .filter((choice) => choice >= 0)
        .map((choice) => ({ score: score + scores[row][choice], isGold: isGold && choice === gold })),
    )
    const fellOff = !prefixes.some(({ isGold }) => isGold)
    if (!ending && (fellOff || index === 2)) {
      ending = {
        cost: logSumExp([...prefixes.map(({ score }) => score), ...(fellOff ? [goldScore] : [])]) - goldScore,
        validExpansions: index + 1,
        goldAsExtraPath: fellOff,
      }
    }
  }
  return { expansions, ...ending }
}

describe('cross entropy over a given beam', () => {
  it('equals the softmax over its paths, with the gradient of finite differences', () => {
    const endings = new Set()
    forSeeds(80, (seed) => {
      const { expansions, cost, ...ending } = randomSearch(seededRandom(seed))
      const [result] = crossEntropyOverBeam([expansions], beamSize)
      endings.add(JSON.stringify(ending))
      expect(result).toMatchObject(ending)
      expectAllClose([result.cost], [cost])
      const costOf = (values) => {
        let at = 0
        return crossEntropyOverBeam(
          [
            expansions.map((each) => ({
              ...each,
              scores: each.scores.map((row) => row.map(() => values[at++])),
            })),
          ],
          beamSize,
        )[0].cost
      }
      expectAllClose(
        result.gradients.flat(2),
        finiteDifferences(
          expansions.flatMap(({ scores }) => scores.flat()),
          costOf,
        ),
        1e-7,
      )
    })
    expect(endings.size).toBe(4)
  })

  it('is a node of the graph that scales by the incoming gradient, as often as it is asked', () => {
    const random = seededRandom(4)
    const sequences = Array.from({ length: 4 }, () => randomSearch(random).expansions)
    const inputs = ['a', 'b', 'c'].map(
      (axis) => new graph.Input([1], { dataType: 'float64', needsGradient: true, dynamicAxes: [axis] }),
    )
    const { loss, channel } = crossEntropyOverBeamLoss(inputs, beamSize)
    const values = inputs.map((input, index) => [
      input,
      graph.Value.ofSequences(
        [1],
        sequences.map((each) => each[index].scores.flat()),
        'float64',
      ),
    ])
    const layouts = sequences.map((each) =>
      each.map(({ scores, ...choices }) => ({ ...choices, rowLengths: scores.map((row) => row.length) })),
    )
    const result = loss.forward(values, { retainFor: [loss], side: [channel.with(layouts)] })
    const expected = crossEntropyOverBeam(sequences, beamSize)
    expect(result.report(channel).map(({ cost }) => cost)).toEqual(expected.map(({ cost }) => cost))
    for (const incoming of [2, -3]) {
      const gradients = loss.backward(result.state, [[loss, incoming]], inputs)
      inputs.forEach((input, index) => {
        const { data } = gradients.get(input)
        expected.forEach((own, sequence) => {
          const wanted = own.gradients[index].flat().map((value) => incoming * value)
          expectAllClose(data.subarray((sequence * data.length) / 4).subarray(0, wanted.length), wanted)
        })
      })
    }
  })

  const first = { scores: [[1, 0, 2]], candidates: [[2, 0]], gold: 0 }
  it.each([
    [[], /at least one expansion/],
    [[{ ...first, gold: -1 }], /gold in expansion 0 is -1/],
    [[{ ...first, gold: 3 }], /its row has 3 scores/],
    [[{ ...first, candidates: [[3, 0]] }], /candidate cannot be 3/],
    [[{ ...first, candidates: [[0, 0]] }], /repeats candidate 0/],
    [[{ ...first, candidates: [[0]] }], /needs 2 candidates/],
    [[{ ...first, scores: [[1, NaN, 2]] }], /has the score/],
    [[first, first], /1 rows of scores but continues 2 prefixes/],
  ])('refuses an ill-formed search: %#', (expansions, message) => {
    expect(() => crossEntropyOverBeam([expansions], beamSize)).toThrow(message)
  })
})

describe('cross entropy over a search through the HMMs', () => {
  // Two units of two states, left to right.
  const topologies = [
    { name: 'T', states: 2, probabilities: Float64Array.of(1, 0, 0, 0.6, 0.4, 0, 0, 0.7, 0.3) },
  ]
  const units = [0, 1].map((unit) => ({ name: `u${unit}`, topology: 0, senones: [2 * unit, 2 * unit + 1] }))
  const hmm = cntkHmm({ senones: ['a', 'b', 'c', 'd'], topologies, units, unitIds: new Map() })
  const successorsOf = (senone) =>
    senone === undefined
      ? [
          [0, 1],
          [2, 1],
        ]
      : senone % 2 === 0
        ? [
            [senone, 0.6],
            [senone + 1, 0.4],
          ]
        : [
            [senone, 0.7],
            [0, 0.3],
            [2, 0.3],
          ]

  function randomUtterance(random, frames = 3 + random.below(10)) {
    const reference = []
    while (reference.length < frames)
      reference.push(successorsOf(reference.at(-1))[random.below(successorsOf(reference.at(-1)).length)][0])
    return { reference: Int32Array.from(reference), scores: matrixOf(frames, 4, random.normal) }
  }

  function plainSearch({ reference, scores }, { beamSize: kept, window, transitionScale }) {
    const goldFellOff = []
    let cost = 0
    for (let frame = 0; frame < scores.rows;) {
      let prefixes = [{ last: reference[frame - 1], score: 0, isGold: true }]
      // A window ends early once gold has become an extra path.
      for (
        const end = Math.min(frame + window, scores.rows);
        frame < end && prefixes.length <= kept;
        frame++
      ) {
        const grown = prefixes.flatMap(({ last, score, isGold }) =>
          successorsOf(last).map(([next, probability]) => ({
            last: next,
            score: score + rowOf(scores, frame)[next] + transitionScale * Math.log(probability),
            isGold: isGold && next === reference[frame],
          })),
        )
        prefixes = grown.sort((a, b) => b.score - a.score).filter(({ isGold }, rank) => rank < kept || isGold)
        if (prefixes.length > kept) goldFellOff.push(frame)
      }
      cost += logSumExp(prefixes.map(({ score }) => score)) - prefixes.find(({ isGold }) => isGold).score
    }
    return { cost, goldFellOff }
  }

  it('prunes across all prefixes, and says where gold fell off', () => {
    let falls = 0
    forSeeds(60, (seed) => {
      const random = seededRandom(seed)
      const utterance = randomUtterance(random)
      const options = {
        beamSize: [1, 2, 4, 1000][random.below(4)],
        window: 1 + random.below(5),
        transitionScale: random.uniform(),
        smoothing: 0.8,
      }
      const { outcome, gradient } = scoreHmmBeam(utterance.scores, utterance.reference, hmm, options)
      const { cost, goldFellOff } = plainSearch(utterance, options)
      falls += goldFellOff.length
      expectAllClose([outcome.objective], [-cost])
      expect(outcome.goldFellOff).toEqual(goldFellOff)
      const lossOf = (data) => {
        const scores = { ...utterance.scores, data }
        const crossEntropy = [...utterance.reference].reduce(
          (sum, label, frame) => sum + logSumExp(rowOf(scores, frame)) - rowOf(scores, frame)[label],
          0,
        )
        return 0.8 * plainSearch({ ...utterance, scores }, options).cost + 0.2 * crossEntropy
      }
      expectAllClose(gradient.data, finiteDifferences(utterance.scores.data, lossOf, 1e-6), 1e-6)
    })
    expect(falls).toBeGreaterThan(20)
  })

  it('gives an utterance the same result in any minibatch, beside one that the HMMs forbid', () => {
    const random = seededRandom(6)
    const utterances = [12, 3, 5, 4].map((frames) => randomUtterance(random, frames))
    utterances[1].reference.set([0, 3, 3])
    const together = scoreTogether(
      (logits) => hmmBeamLoss(logits, hmm, { beamSize: 3 }),
      utterances.map(({ scores }) => scores),
      utterances,
    )
    expect(together.outcomes[1].reason).toMatch(/at frame 1 that the HMMs do not allow/)
    expect(together.gradients[1].every((value) => value === 0)).toBe(true)
    utterances.forEach(({ scores, reference }, index) => {
      const alone = scoreHmmBeam(scores, reference, hmm, { beamSize: 3 })
      expect(together.outcomes[index]).toEqual(alone.outcome)
      expectAllClose(together.gradients[index], alone.gradient.data, 0)
    })
  })
})
