import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { forSeeds, seededRandom } from '../../../../e2e/support/random.ts'
import { SideChannel } from '../../graph/execution/side-channel.ts'
import { applyCriterion } from '../../graph/operations/criterion.ts'
import { CriterionConfig } from '../../schema/job/criterion.ts'
import { decodePath, latticeLoss, latticeTarget, scoreLattice } from '../public.ts'
import {
  expectAllClose,
  finiteDifferences,
  logSumExp,
  matrixOf,
  rowOf,
  scoreTogether,
} from '../testing/checks.ts'
import {
  bestStates,
  randomHmmSet,
  randomKaldiLattice,
  randomWordLattice,
  senones,
  smallKaldiHmm,
  sumOverPaths,
  weighCntkArc,
  weighKaldiArc,
} from '../testing/lattices.ts'
import { latticeCriterion } from './operation.ts'
import { overSubsampledScores } from './subsampled.ts'

const kinds = ['mmi', 'boosted-mmi', 'smbr']
const families = ['cntk', 'kaldi']

function randomCase(seed, family, kind) {
  const random = seededRandom(seed)
  const { set, model, hmm } = family === 'cntk' ? randomHmmSet(random) : smallKaldiHmm()
  const { arcs, lattice, frames, reference } = (family === 'cntk' ? randomWordLattice : randomKaldiLattice)(
    random,
  )
  const scores = matrixOf(frames, senones, () => 2 * random.normal())
  const options = {
    kind,
    amf: 0.5 + 3 * random.uniform(),
    lmf: 2 * random.uniform(),
    wp: random.normal(),
    ...(kind === 'mmi' ? {} : { boost: 0.3 }),
  }
  const weigh = (arc, labels) =>
    family === 'cntk'
      ? weighCntkArc(arc, set, scores, labels, options)
      : weighKaldiArc(arc, model, scores, labels, options)
  const listPaths = (labels = reference) => sumOverPaths(arcs, (arc) => weigh(arc, labels), scores)
  return {
    random,
    set,
    hmm,
    lattice,
    scores,
    options,
    listPaths,
    target: latticeTarget(hmm, lattice, reference),
  }
}

const scoreAlong = (scores, classes) =>
  classes.reduce((sum, senone, frame) => sum + scores.data[frame * senones + senone], 0)

describe.each(families.flatMap((family) => kinds.map((kind) => [kind, family])))(
  '%s by the conventions of %s',
  (kind, family) => {
    it('equals the sum over all paths', () => {
      forSeeds(100, (seed) => {
        const { hmm, scores, target, options, listPaths } = randomCase(seed, family, kind)
        const { outcome, gamma, logTotal } = scoreLattice(scores, target, hmm, options)
        const expected = listPaths()
        expect(outcome.status).toBe(expected.logTotal === -Infinity ? 'skipped' : 'scored')
        if (outcome.status === 'skipped') return expect(gamma.data.every((value) => value === 0)).toBe(true)
        const figures =
          kind === 'smbr'
            ? [expected.expectedRight, expected.expectedRight]
            : [scoreAlong(scores, [...target.reference]) / options.amf - expected.logTotal, expected.logTotal]
        expectAllClose(
          [logTotal, outcome.objective, outcome.dengamma * scores.rows],
          [expected.logTotal, ...figures],
        )
        const signal = expected.signal.map((value) => (family === 'cntk' ? value / options.amf : value))
        expectAllClose(gamma.data, kind === 'smbr' ? signal : expected.posteriors)
        expect([...decodePath(outcome.path)]).toEqual(
          expected.paths.reduce((best, path) => (path.weight > best.weight ? path : best)).classes,
        )
      })
    })

    it('has the gradient of finite differences, with priors and smoothing', () => {
      forSeeds(8, (seed) => {
        const { random, hmm, scores, target, options } = randomCase(seed, family, kind)
        const logPriors = Float64Array.from({ length: senones }, () => -2 * random.uniform())
        const settings = {
          ...options,
          logPriors,
          smoothing: 0.7,
          ...(kind === 'smbr' ? {} : { frameDropThreshold: 0 }),
        }
        const { outcome, gradient } = scoreLattice(scores, target, hmm, settings)
        fc.pre(outcome.status === 'scored')
        const lossOf = (data) => {
          const moved = { ...scores, data }
          const crossEntropy = [...target.reference].reduce(
            (sum, label, frame) => sum + logSumExp(rowOf(moved, frame)) - rowOf(moved, frame)[label],
            0,
          )
          return (
            0.3 * crossEntropy -
            0.7 * options.amf * scoreLattice(moved, target, hmm, settings).outcome.objective
          )
        }
        expectAllClose(gradient.data, finiteDifferences(scores.data, lossOf, 1e-6), 1e-6)
      })
    })

    it('gives a frame that has no rival a gradient of exactly 0, which the backward pass skips', () => {
      let unrivalled = 0
      forSeeds(100, (seed) => {
        const { hmm, scores, target, options } = randomCase(seed, family, kind)
        const peaky = { ...scores, data: scores.data.map((score) => 30 * score) }
        const { outcome, gamma } = scoreLattice(peaky, target, hmm, { ...options, smoothing: 1 })
        if (outcome.status !== 'scored') return
        const pure = (logits) => latticeLoss(logits, hmm, { ...options, smoothing: 1 })
        const gradient = { ...peaky, data: scoreTogether(pure, [peaky], [target], 'float32').gradients[0] }
        target.reference.forEach((label, frame) => {
          if (rowOf(gamma, frame).some((value, senone) => senone !== label && Math.abs(value) > 1e-10)) return
          expect([...rowOf(gradient, frame)].map(Math.abs)).toEqual(Array(senones).fill(0))
          unrivalled++
        })
      })
      expect(unrivalled).toBeGreaterThan(10)
    })

    it('takes a subsampling model’s row for each frame that it stands for', () => {
      const { random, hmm, options } = randomCase(5, family, kind)
      const examples = Array.from({ length: 9 }, () =>
        (family === 'cntk' ? randomWordLattice : randomKaldiLattice)(random),
      )
      const scores = examples.map(({ frames }) => matrixOf(Math.ceil(frames / 3), senones, random.normal))
      const targets = examples.map(({ lattice, reference }) => latticeTarget(hmm, lattice, reference))
      const criterion = overSubsampledScores(latticeCriterion(CriterionConfig.parse(options), hmm), 3)
      const channel = new SideChannel('supervision')
      const together = scoreTogether(
        (logits) => ({ loss: applyCriterion(criterion, [logits], channel), channel }),
        scores,
        targets,
      )
      expect(together.outcomes.filter(({ status }) => status === 'scored').length).toBeGreaterThan(3)
      scores.forEach((own, index) => {
        const rowOfCell = (cell) => Math.floor(cell / senones / 3) * senones + (cell % senones)
        const repeated = matrixOf(examples[index].frames, senones, (_, cell) => own.data[rowOfCell(cell)])
        const { outcome, gradient } = scoreLattice(repeated, targets[index], hmm, options)
        const summed = new Float64Array(own.data.length)
        gradient.data.forEach((value, cell) => (summed[rowOfCell(cell)] += value))
        expectAllClose(together.gradients[index], summed, 1e-12)
        expect({ ...together.outcomes[index], path: [] }).toEqual({ ...outcome, path: [] })
        if (outcome.path)
          expect(decodePath(together.outcomes[index].path)).toEqual(
            decodePath(outcome.path).filter((_, frame) => frame % 3 === 0),
          )
      })
    })

    it('gives an utterance the same result in any minibatch and channel', () => {
      const { random, hmm, options } = randomCase(5, family, kind)
      const examples = Array.from({ length: 9 }, () =>
        (family === 'cntk' ? randomWordLattice : randomKaldiLattice)(random),
      )
      const scores = examples.map(({ frames }) => matrixOf(frames, senones, random.normal))
      const targets = examples.map(({ lattice, reference }) => latticeTarget(hmm, lattice, reference))
      const together = scoreTogether((logits) => latticeLoss(logits, hmm, options), scores, targets)
      expect(together.outcomes.filter(({ status }) => status === 'scored').length).toBeGreaterThan(3)
      scores.forEach((own, index) => {
        const alone = scoreLattice(own, targets[index], hmm, options)
        expect(together.outcomes[index]).toEqual(alone.outcome)
        expectAllClose(together.gradients[index], alone.gradient.data, 0)
      })
    })
  },
)

describe('lattice criteria', () => {
  it('drop the frames where the lattice lacks the reference, and only those', () => {
    let dropped = 0
    forSeeds(30, (seed) => {
      const { hmm, scores, target, options, listPaths } = randomCase(seed, 'kaldi', 'mmi')
      const { outcome, gradient } = scoreLattice(scores, target, hmm, options)
      const { posteriors } = listPaths()
      const isMissing = [...target.reference].map(
        (label, frame) => posteriors[frame * senones + label] < 1e-10,
      )
      expect(isMissing.map((_, frame) => rowOf(gradient, frame).every((value) => value === 0))).toEqual(
        isMissing,
      )
      expect(outcome.droppedFrames).toBe(isMissing.filter(Boolean).length)
      dropped += outcome.droppedFrames
    })
    expect(dropped).toBeGreaterThan(10)
  })

  it('train on a realigned reference, but keep the given one in the objective', () => {
    forSeeds(40, (seed) => {
      const { set, hmm, lattice, scores, target, options, listPaths } = randomCase(
        seed,
        'cntk',
        'boosted-mmi',
      )
      const cut = scores.rows >> 1
      const phones = [
        { name: 'a', firstFrame: 0, frames: cut },
        { name: 'b', firstFrame: cut, frames: scores.rows - cut },
      ].filter(({ frames }) => frames > 0)
      const aligned = phones.map(({ name, firstFrame, frames }) =>
        bestStates(set, set.unitIds.get(name), firstFrame, frames, scores),
      )
      const realigned = aligned.flatMap(({ classes }) => classes)
      const { logTotal, posteriors } = listPaths(realigned)
      const settings = { ...options, realign: true, smoothing: 1, frameDropThreshold: 0 }
      const { outcome, labels, gradient } = scoreLattice(
        scores,
        latticeTarget(hmm, lattice, target.reference, phones),
        hmm,
        settings,
      )
      expect(outcome.status).toBe(
        logTotal > -Infinity && aligned.every(({ score }) => score > -Infinity) ? 'scored' : 'skipped',
      )
      if (outcome.status === 'skipped') return
      expect([...labels]).toEqual(realigned)
      expectAllClose(
        [outcome.objective],
        [scoreAlong(scores, [...target.reference]) / options.amf - logTotal],
      )
      expectAllClose(
        gradient.data,
        posteriors.map(
          (value, cell) => value - Number(realigned[Math.floor(cell / senones)] === cell % senones),
        ),
      )
    })
  })

  it('skip an utterance that has no phones to realign', () => {
    const { hmm, scores, target } = randomCase(1, 'cntk', 'mmi')
    const { outcome, gradient } = scoreLattice(scores, target, hmm, { kind: 'mmi', realign: true })
    expect(outcome.reason).toMatch(/fifth field/)
    expect(gradient.data.every((value) => value === 0)).toBe(true)
  })

  it.each(['mmi', 'smbr'])('keep %s right in float32 over 3,000 peaky frames far below zero', (kind) => {
    const random = seededRandom(5)
    const { set, hmm } = randomHmmSet(random, { forbids: false })
    const { arcs, lattice, frames, reference } = randomWordLattice(random, 2050)
    const scores = matrixOf(frames, senones, () => Math.fround(50 * random.normal() - 250))
    const options = { kind, amf: 1, lmf: 1, wp: 0 }
    const [alpha, right] = [[0], [0]]
    for (const arc of arcs) {
      const weighed = weighCntkArc(arc, set, scores, reference, options)
      const [before, through] = [alpha[arc.to] ?? -Infinity, alpha[arc.from] + weighed.weight]
      alpha[arc.to] = logSumExp([before, through])
      const share = through === -Infinity ? 0 : Math.exp(through - alpha[arc.to])
      right[arc.to] = (1 - share) * (right[arc.to] ?? 0) + share * (right[arc.from] + weighed.right)
    }
    const target = latticeTarget(hmm, lattice, reference)
    const single = scoreTogether((logits) => latticeLoss(logits, hmm, options), [scores], [target], 'float32')
    expect(frames).toBeGreaterThan(3000)
    expectAllClose([single.outcomes[0].dengamma], [(kind === 'mmi' ? alpha : right).at(-1) / frames], 1e-8)
    expectAllClose(single.gradients[0], scoreLattice(scores, target, hmm, options).gradient.data, 1e-5)
  })
})
