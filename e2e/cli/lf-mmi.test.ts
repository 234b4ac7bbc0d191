import fs from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, test } from 'vitest'
import { readNpy, readNpyMatrix, writeNpyMatrix } from '../../electron/engine/formats/npy.ts'
import { writeFiles } from '../../electron/engine/formats/speech/testing/recordings.ts'
import { latticework, latticeworkJson } from '../support/cli.ts'
import { canEmulateGpu, emulatedGpu, requireEmulatedGpu } from '../support/emulated-gpu.ts'
import { scratchFolders } from '../support/scratch.ts'
import { toneLexicon, writeToneFolder } from '../support/tone-speech.ts'

const root = scratchFolders()()
const at = (...parts) => path.join(root, ...parts)

describe('score lf-mmi', () => {
  const command = (scores, numerator = 'numerator.txt') => [
    ...['score', 'lf-mmi', '--scores', at(scores)],
    ...['--numerator', at(numerator), '--denominator', at('denominator.txt')],
  ]
  beforeAll(() => {
    writeFiles(root, {
      // Class 0 and then class 1, against any classes at half weight each.
      'numerator.txt': '5 6 1\n6 6 1\n6 7 2\n7 7 2\n7\n',
      'denominator.txt': `0 0 1 ${Math.LN2}\n0 0 2 ${Math.LN2}\n0\n`,
      'wide.txt': '0 1 3\n1\n',
    })
    const data = Float64Array.from([3, 1, 1, 2, 1, 4], Math.log)
    writeNpyMatrix(at('three.npy'), { rows: 3, cols: 2, data })
    writeNpyMatrix(at('one.npy'), { rows: 1, cols: 2, data: data.slice(0, 2) })
  })

  test('gives the objective, the denominator’s occupancy and the best path that hand sums give', () => {
    const [scored] = latticeworkJson([...command('three.npy'), '--out', at('scored')]).utterances
    expect(scored).toMatchObject({ key: 'three', frames: 3, status: 'scored' })
    expect(scored.objective).toBeCloseTo(Math.log((3 * 1 * 4 + 3 * 2 * 4) / ((4 * 3 * 5) / 8)), 12)
    const gamma = readNpyMatrix(at('scored/three.gamma.npy')).data
    ;[3 / 4, 1 / 4, 1 / 3, 2 / 3, 1 / 5, 4 / 5].forEach((share, cell) =>
      expect(gamma[cell]).toBeCloseTo(share, 6),
    )
    expect([...readNpy(at('scored/three.path.npy')).data]).toEqual([0, 1, 1])
  })

  test('skips scores that the numerator cannot fit, and refuses a label beyond the classes', () => {
    expect(latticeworkJson(command('one.npy')).utterances).toMatchObject([
      { status: 'skipped', reason: 'has no path of 1 frame through its numerator' },
    ])
    expect(latticework(command('three.npy', 'wide.txt'))).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/wide.txt:1: label 3 .* have 2 classes/),
    })
  })
})

describe('the lf-mmi recipe', () => {
  const network = ['layers=1', 'width=48', 'bottleneck=16']
  const train = (out, data, ...settings) => [
    ...['train', 'lf-mmi', '--out', at(out), '--threads', 1, '--set'],
    ...[
      `train=${at(data)}`,
      `lexicon=${at('lexicon.txt')}`,
      'features.speeds=[1]',
      'features.specAugment=null',
    ],
    ...network.flatMap((key) => [`model.${key}`, `stages.cross-entropy.model.${key}`]),
    ...['stages.*.minibatch.frames=300', 'stages.*.optimizer.warmupSteps=5', 'stages.*.optimizer.rate=0.01'],
    ...settings,
  ]
  let unseen, stages
  beforeAll(() => {
    writeFiles(root, { 'lexicon.txt': toneLexicon })
    writeToneFolder(at('train'), 60, 1)
    writeToneFolder(at('dev'), 8, 2)
    writeToneFolder(at('few'), 8, 4)
    unseen = writeToneFolder(at('test'), 8, 3)
    stages = latticeworkJson(train('run', 'train', `dev=${at('dev')}`)).stages
  })

  test('gives every utterance an objective, which rises towards 0', () => {
    expect(stages.map(({ criterion }) => criterion)).toEqual(['cross-entropy', 'lf-mmi'])
    const objectives = stages[1].epochs.map(({ objective }) => objective)
    expect(objectives.at(-1)).toBeGreaterThan(objectives[0] / 2)
    const { records } = latticeworkJson(['export', at('run'), '--stage', 'lf-mmi'])
    expect(records).toHaveLength(60 * objectives.length)
    expect(records.every(({ objective }) => objective < 0)).toBe(true)
  })

  test('recognises and aligns unseen speech', () => {
    const model = [at('run'), '--stage', 'lf-mmi', '--data', at('test')]
    expect(latticeworkJson(['decode', ...model]).wer).toBe(0)
    latticeworkJson(['align', ...model, '--out', at('aligned')])
    expect(fs.readdirSync(at('aligned')).filter((name) => name.endsWith('.TextGrid'))).toHaveLength(
      unseen.size,
    )
  })

  test('refuses a model that does not score every third frame', () => {
    expect(latticework(train('refused', 'train', 'model.subsampling=2'))).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('give the model a subsampling of 3'),
    })
  })

  test.skipIf(!canEmulateGpu)('trains on the CUDA back end as on the CPU', () => {
    requireEmulatedGpu()
    const [expected, found] = ['cpu', 'cuda'].map((device) => {
      const command = [...train(device, 'few', 'epochs=1', 'precision=float64'), '--device', device]
      latticeworkJson(command, { env: { ...process.env, ...emulatedGpu } })
      return latticeworkJson(['export', at(device), '--stage', 'lf-mmi']).records
    })
    expect(found).toHaveLength(8)
    found.forEach(({ objective }, index) => expect(objective).toBeCloseTo(expected[index].objective, 4))
  })
})
