import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { forSeeds, seededRandom } from '../../../../e2e/support/random.ts'
import { ctcLoss, ctcTargetOfFrameLabels, decodePath, scoreCtc } from '../public.ts'
import {
  allSequences,
  expectAllClose,
  finiteDifferences,
  logSumExp,
  matrixOf,
  occupancyOf,
  rowOf,
  scoreTogether,
} from '../testing/checks.ts'

const classes = 3

function randomCase(seed) {
  const random = seededRandom(seed)
  const [frames, blank] = [1 + random.below(6), random.below(classes)]
  const starts = Array.from({ length: frames }, (_, frame) => frame).filter(() => random.below(2))
  const labels = starts.map(() => (blank + 1 + random.below(classes - 1)) % classes)
  const logPriors = random.below(2)
    ? Float64Array.from({ length: classes }, () => -random.uniform())
    : undefined
  const scale = random.below(4) === 0 ? 300 : 2
  return {
    logits: matrixOf(frames, classes, () => scale * random.normal()),
    target: { labels, starts },
    options: { blank, logPriors, delay: [undefined, 0, 1][random.below(3)] },
  }
}

/** Every labelling of the frames that spells the target and keeps to the delay. */
function allPaths({ logits, target: { labels, starts }, options: { blank, logPriors, delay = Infinity } }) {
  const lastFrameOf = (label) => (starts[label + 1] ?? logits.rows) + delay
  const isAllowed = (path) => {
    let said = 0
    const fits = path.every((chosen, frame) => {
      if (chosen === blank) return said === labels.length || frame <= lastFrameOf(said) - 1
      if (chosen !== path[frame - 1]) said++
      return chosen === labels[said - 1] && frame <= lastFrameOf(said - 1)
    })
    return fits && said === labels.length
  }
  const scoreOf = (path) =>
    path.reduce(
      (sum, chosen, frame) =>
        sum + rowOf(logits, frame)[chosen] - logSumExp(rowOf(logits, frame)) - (logPriors?.[chosen] ?? 0),
      0,
    )
  return allSequences(logits.rows, classes)
    .filter(isAllowed)
    .map((path) => ({ classes: path, score: scoreOf(path) }))
}

describe('CTC', () => {
  it('equals the sum over all paths, with any blank, delay and priors', () => {
    const seen = new Set()
    forSeeds(300, (seed) => {
      const example = randomCase(seed)
      const { outcome, gamma, gradient } = scoreCtc(example.logits, example.target, example.options)
      const paths = allPaths(example)
      seen.add(outcome.status)
      expect(outcome.status).toBe(paths.length > 0 ? 'scored' : 'skipped')
      const logTotal = logSumExp(paths.map(({ score }) => score))
      expectAllClose(
        gamma.data,
        occupancyOf(paths, example.logits, ({ score }) => Math.exp(score - logTotal)),
      )
      if (paths.length === 0) return expect(gradient.data.every((value) => value === 0)).toBe(true)
      expectAllClose([outcome.objective], [logTotal])
      const best = paths.find((path) => path.classes.join() === decodePath(outcome.path).join())
      expectAllClose([best.score], [Math.max(...paths.map(({ score }) => score))])
    })
    expect(seen.size).toBe(2)
  })

  it('has the gradient of finite differences', () => {
    forSeeds(25, (seed) => {
      const { logits, target, options } = randomCase(seed)
      const { outcome, gradient } = scoreCtc(logits, target, options)
      fc.pre(outcome.status === 'scored')
      expectAllClose(
        gradient.data,
        finiteDifferences(
          logits.data,
          (data) => -scoreCtc({ ...logits, data }, target, options).outcome.objective,
        ),
        1e-6,
      )
    })
  })

  it('gives an utterance the same result in any minibatch, beside one that cannot fit', () => {
    const random = seededRandom(2)
    const scores = [9, 3, 2, 4, 7, 1].map((frames) => matrixOf(frames, 4, random.normal))
    const targets = [[0, 1, 1], [2], [1, 1], [0, 2], [2, 2, 2], []].map((labels) => ({
      labels: Int32Array.from(labels),
    }))
    const together = scoreTogether(
      ctcLoss,
      scores,
      targets.map((target) => ({ target })),
    )
    const alone = scores.map((logits, index) => scoreCtc(logits, targets[index]))
    expect(together.outcomes).toEqual(alone.map(({ outcome }) => outcome))
    expect(together.outcomes[2]).toMatchObject({
      status: 'skipped',
      reason: expect.stringContaining('needs 3 frames, has 2'),
    })
    alone.forEach(({ gradient }, index) => expectAllClose(together.gradients[index], gradient.data, 0))
    expect(together.loss).toBeCloseTo(
      alone.reduce((sum, { outcome }) => sum - (outcome.objective ?? 0), 0),
      10,
    )
  })

  it('stays right in float32 over 3,000 peaky, mismatched frames', () => {
    const random = seededRandom(3)
    const logits = matrixOf(3000, 8, () => Math.fround(50 * random.normal()))
    const target = { labels: Int32Array.from({ length: 400 }, () => random.below(7)) }
    const exact = scoreCtc(logits, target)
    const single = scoreTogether(ctcLoss, [logits], [{ target }], 'float32')
    expect(exact.outcome.objective).toBeLessThan(-30_000)
    expectAllClose([single.outcomes[0].objective / exact.outcome.objective], [1], 1e-7)
    expectAllClose(single.gradients[0], exact.gradient.data, 1e-5)
  })

  it('takes a target of 20,000 labels', () => {
    const labels = Array.from({ length: 20_000 }, (_, index) => index % 2)
    // With one frame to spare and even scores, each of the trellis's states can take that frame.
    const { outcome } = scoreCtc(
      matrixOf(20_001, classes, () => 0),
      { labels },
    )
    expect(outcome.objective).toBeCloseTo(Math.log(40_001) - 20_001 * Math.log(classes), 6)
  })

  it('reads a target from frame labels whose boundaries are marked 2', () => {
    const marked = { rows: 5, cols: 2, data: Float32Array.of(2, 0, 1, 0, 2, 0, 0, 2, 0, 1) }
    expect(ctcTargetOfFrameLabels(marked)).toEqual({
      labels: Int32Array.of(0, 0, 1),
      starts: Int32Array.of(0, 2, 3),
    })
  })

  it.each([
    [{ labels: [2] }, {}, /the blank/],
    [{ labels: [3] }, {}, /classes 0 to 2/],
    [{ labels: [0] }, { blank: 3 }, /The blank is 3/],
    [{ labels: [0] }, { delay: -2 }, /delay is -2/],
    [{ labels: [0, 1] }, { delay: 1 }, /needs a start frame/],
    [{ labels: [0, 1], starts: [1, 1] }, { delay: 1 }, /starts must rise/],
    [{ labels: [0, 1], starts: [0, 4] }, { delay: 1 }, /at most 3/],
  ])('refuses %j with %j', (target, options, message) => {
    expect(() =>
      scoreCtc(
        matrixOf(4, classes, () => 0),
        target,
        options,
      ),
    ).toThrow(message)
  })

  it.each([NaN, Infinity])('skips scores that hold %d, with no gradient', (bad) => {
    const { outcome, gradient } = scoreCtc(
      matrixOf(4, classes, (_, index) => (index === 10 ? bad : 0)),
      { labels: [0] },
    )
    expect(outcome).toMatchObject({ status: 'skipped', reason: 'has scores that are not finite' })
    expect([...gradient.data]).toEqual(Array(12).fill(0))
  })
})
