// Jobs on AN4, real speech with Kaldi's alignments and lattices.
import fs from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { latticeworkJson } from '../support/cli.ts'
import { an4HtkCorpus as corpus, hasReferenceData, referenceFile } from '../support/reference-data.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
const an4 = (file) => referenceFile('an4', file)
const objectivesOf = (stage) => stage.epochs.map(({ objective }) => objective)

function expectRising(objectives) {
  objectives.slice(1).forEach((objective, index) => expect(objective).toBeGreaterThan(objectives[index]))
}

describe.skipIf(!hasReferenceData)('on AN4', () => {
  let run
  beforeAll(() => {
    const settings = Object.entries(corpus).map(([key, file]) => `${key}=${file}`)
    run = latticeworkJson([
      'train',
      'htk-mmi',
      '--out',
      newFolder(),
      '--set',
      ...settings,
      'stages.cross-entropy.epochs=2',
    ])
  }, 900_000)

  it('htk-mmi runs cross entropy, then MMI, whose objective rises over three epochs', () => {
    expect(run.stages.map(({ criterion, epochs }) => [criterion, epochs.length])).toEqual([
      ['cross-entropy', 2],
      ['mmi', 3],
    ])
    for (const stage of run.stages) expectRising(objectivesOf(stage))
  })

  it('export has a dengamma for all 818 utterances in each epoch', () => {
    const { records } = latticeworkJson(['export', run.folder, '--stage', 'mmi'])
    const keysIn = (epoch) =>
      new Set(
        records
          .filter((record) => record.epoch === epoch && Number.isFinite(record.dengamma))
          .map(({ key }) => key),
      )
    expect([1, 2, 3].map((epoch) => keysIn(epoch).size)).toEqual([818, 818, 818])
  })

  const kaldi = {
    labels: an4('kaldi/ali.ark.gz'),
    lattices: an4('kaldi/lat.100.ark.gz'),
    kaldiModel: an4('kaldi/final.mdl'),
    silencePhones: [1],
  }
  it.each([
    ['boosted MMI', { kind: 'boosted-mmi' }, corpus],
    ['sMBR', { kind: 'smbr', realign: true }, corpus],
    ['MMI on Kaldi’s lattices', { kind: 'mmi', amf: 10 }, kaldi],
    ['CTC with a delay constraint', { kind: 'ctc', delay: 3 }, corpus],
    ['cross entropy over beam', { kind: 'beam' }, corpus],
    ['cross entropy over beam through Kaldi’s HMMs', { kind: 'beam' }, kaldi],
  ])('%s improves its own objective', (_, criterion, files) => {
    const folder = newFolder()
    const [features, job] = ['first.scp', 'job.yaml'].map((name) => path.join(folder, name))
    fs.writeFileSync(
      features,
      fs
        .readFileSync(corpus.features, 'utf8')
        .split('\n')
        .slice(0, 40)
        .join('\n')
        .replaceAll('...', an4('htk')),
    )
    const stage = {
      name: 'tuning',
      criterion,
      epochs: 3,
      optimizer: { kind: 'sgd', rate: 0.0002, momentum: 0 },
    }
    const model = { kind: 'dnn', activation: 'sigmoid' }
    const startFrom = { run: run.folder, stage: 'cross-entropy' }
    fs.writeFileSync(
      job,
      JSON.stringify({
        corpus: { ...files, features },
        reader: { context: [5, 5] },
        model,
        startFrom,
        stages: [stage],
      }),
    )
    const { stages } = latticeworkJson(['train', job, '--out', path.join(folder, 'run')])
    expect(stages[0].epochs.map(({ skipped }) => skipped)).toEqual([0, 0, 0])
    expectRising(objectivesOf(stages[0]))
  })
})
