import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { parse } from 'yaml'
import { damagedCopies, fuzzing, valueOrRefusal } from '../../formats/testing/damage.ts'
import { testFolders } from '../../formats/testing/files.ts'
import { configText } from '../../formats/testing/samples.ts'
import { Job } from '../../schema/job/job.ts'
import { resolveJob } from '../../jobs/load-job.ts'
import { formatImportedJob, importCntkConfig } from './job.ts'

const { at, put } = testFolders()()

function imported(...overrides) {
  const result = importCntkConfig(put('an4.cntk', configText), overrides)
  const job = Job.parse(parse(formatImportedJob(result)))
  return { ...result, job, stage: job.stages[0], left: result.leftOut.map(({ item }) => item) }
}
const inSgd = (items) => `speech=[SGD=[${items}]]`
const inReader = (items) => `speech=[reader=[${items}]]`

describe('importing a CNTK config', () => {
  it('carries over the reader, the network and the schedules', () => {
    const list = put('données/train.scp', '')
    const { job, stage, missingFiles } = imported('precision=double', 'deviceId=-1')
    expect(job).toMatchObject({ name: 'an4', device: 'cpu', precision: 'float64', reader: { dim: 39 } })
    expect(job.corpus).toMatchObject({ features: list, classes: 10 })
    expect(job.model).toMatchObject({ kind: 'dnn', layers: 2, width: 64, activation: 'sigmoid' })
    expect(stage).toMatchObject({
      name: 'speech',
      epochs: 3,
      minibatch: { mode: 'frames', frames: [256, 1024] },
    })
    expect(stage.optimizer).toMatchObject({
      rate: [0.8, 3.2, 3.2, 0.08],
      ratePer: 'minibatch',
      momentum: [0.9],
      momentumAs: 'per-minibatch',
    })
    expect(missingFiles).toEqual([path.resolve('données/train.mlf')])
  })

  it('counts all channels in the minibatch size of truncated training', () => {
    const { stage } = imported(
      'frameMode=false',
      'truncated=true',
      'nbruttsineachrecurrentiter=4',
      inSgd('minibatchSize=20'),
    )
    expect(stage.minibatch).toMatchObject({ mode: 'truncated', frames: [20], channels: [4] })
    expect(stage.optimizer).toMatchObject({
      rate: [0.01, 0.04, 0.04, 0.001],
      ratePer: 'frame',
      momentumAs: 'per-frame',
    })
    expect(stage.optimizer.momentum[0] ** 80).toBeCloseTo(0.9, 12)
  })

  it.each([
    ['', { kind: 'mmi', amf: 14, smoothing: 0.95 }],
    [
      'seqGammarBMMIFactor=0.1; seqGammarAMF=10; doReferenceAlign',
      { kind: 'boosted-mmi', boost: 0.1, amf: 10, realign: true },
    ],
    ['seqGammarUsesMBR=true; hSmoothingWeight=0.9', { kind: 'smbr', smoothing: 0.9 }],
  ])('chooses the lattice criterion from %j', (settings, criterion) => {
    const toc = put('lat/a.lats.toc', '')
    const streams = `frameMode=false; h=[phoneFile=u; transPFile=t]; l=[denLatTocFile=${at('lat/*.toc')}]`
    const { job, stage } = imported(inReader(streams), inSgd(settings))
    expect(stage).toMatchObject({ criterion, minibatch: { mode: 'utterances', utterances: [1] } })
    expect(job.corpus).toMatchObject({
      lattices: toc,
      tying: path.resolve('u'),
      transitions: path.resolve('t'),
    })
  })

  it('carries over further streams, context windows, clipping and regularisation', () => {
    const { job, stage } = imported(
      inReader(
        'features=[contextWindow=3:2]; ivector=[scpFile=i; dim=8; expandToUtterance=true]; regions=[mlfFile=r; labelDim=8]',
      ),
      inSgd(
        'clippingThresholdPerSample=2; gradientClippingWithTruncation=false; L2RegWeight=0.1; useNAG; momentumAsTimeConstant=2500',
      ),
    )
    expect([job.reader.context, job.reader.dim]).toEqual([[3, 2], undefined])
    expect(job.corpus).toMatchObject({
      extraInputs: [{ name: 'ivector', expandToUtterance: true }],
      extraLabels: [{ name: 'regions', classes: 8 }],
    })
    expect(stage.optimizer).toMatchObject({
      clip: 2,
      clipBy: 'parameter-norm',
      l2: 0.1,
      nesterov: true,
      momentumAs: 'time-constant',
    })
  })

  it('gives a later action its own model where that differs', () => {
    const reader = 'reader=[f=[scpFile=$Data$/train.scp]; l=[mlfFile=$Data$/train.mlf]]'
    const { job } = imported(
      'command=speech:more',
      `more=[action=train; ${reader}; SGD=[maxEpochs=1; learningRatesPerMB=1; dropoutRate=0.1]]`,
    )
    expect(job.stages.map(({ model }) => model)).toEqual([undefined, { ...job.model, dropout: 0.1 }])
  })

  it.each([
    ['a network in NDL', configText.replace('SimpleNetworkBuilder', 'NDLNetworkBuilder'), []],
    [
      'a recurrence that is not offered',
      configText,
      ['speech=[SimpleNetworkBuilder=[layerSizes=39:8:10; rnnType=CLASSLSTM]]'],
    ],
  ])('gives a job that does not load until a model is chosen, for %s', (_, text, overrides) => {
    const job = parse(formatImportedJob(importCntkConfig(put('other.cntk', text), overrides)))
    expect(() => resolveJob(job)).toThrow(/^model.kind: .*could not be translated, so choose one: dnn, /)
    expect(resolveJob(job, ['model.kind=lstm']).model).toMatchObject({ kind: 'lstm', layers: 3 })
  })

  it('reads the form with deserializers', () => {
    const streams = [
      '[ type=HTKFeatureDeserializer; input=[ f=[ dim=33; contextWindow=11; scpFile=a ] ] ]',
      '[ type=HTKMLFDeserializer; input=[ l=[ dim=133; mlfFile=b; phoneBoundaries=true ] ] ]',
    ]
    const { job, stage } = imported(inReader(`deserializers=(${streams.join(':\n')})`))
    expect([job.reader.context, job.corpus.classes]).toEqual([[5, 5], 133])
    expect(stage).toMatchObject({
      criterion: { kind: 'ctc' },
      minibatch: { mode: 'utterances', frames: [256, 1024] },
    })
  })

  it('lists everything that it leaves out, and nothing that it used', () => {
    expect(imported().left).toEqual(['speech.reader.randomize'])
    const { left } = imported(
      'command=speech:dump',
      'dump=[action=dumpNode]',
      'speech=[action=trainRNN; SimpleNetworkBuilder=[layerSizes=39:8:16:10]]',
      inReader('randomize=1000'),
      inSgd('gradUpdateType=AdaGrad; AutoAdjust=[x=1]; mystery=$unset$; dropoutRate=0:0.1'),
    )
    const inside = [
      'SGD.AutoAdjust',
      'SGD.dropoutRate',
      'SGD.gradUpdateType',
      'SGD.mystery',
      'SimpleNetworkBuilder.layerSizes',
    ]
    expect(left.sort()).toEqual(['dump', ...inside.map((item) => `speech.${item}`)])
  })

  it.each([
    [inSgd('learningRatesPerSample=0.1'), /both learningRatesPerSample and learningRatesPerMB/],
    [inSgd('momentumPerMB=1'), /must be below 1/],
    [inSgd('maxEpochs=0'), /stages.0.epochs/],
    ['speech=[action=write]', /no command has a training action/],
    ['command=other', /"other" has no block/],
  ])('refuses %s', (override, message) => expect(() => imported(override)).toThrow(message))

  it('gives a valid job or an InputError for any damaged config', () => {
    const importsOrRefuses = (content) =>
      valueOrRefusal(() =>
        Job.parse(
          parse(
            formatImportedJob(importCntkConfig(put('damaged.cntk', content))).replaceAll(
              'kind: untranslated',
              'kind: dnn',
            ),
          ),
        ),
      )
    fc.assert(fc.property(damagedCopies(Buffer.from(configText)), importsOrRefuses), fuzzing)
  }, 600_000)
})
