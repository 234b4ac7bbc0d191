import fs from 'node:fs'
import path from 'node:path'
import * as ort from 'onnxruntime-web'
import { expect, it } from 'vitest'
import { openDevice } from '../../electron/engine/backend/device.ts'
import { expectClose } from '../../electron/engine/graph/testing/graphs.ts'
import {
  classCount,
  classOfFrame,
  open,
  writeCorpus,
} from '../../electron/engine/corpus/testing/corpus-files.ts'
import { openTrainedModel } from '../../electron/engine/stages/trained-model.ts'
import { latticework, latticeworkJson, projectRoot } from '../support/cli.ts'
import { scratchFolders } from '../support/scratch.ts'
import { readNpyMatrix } from '../../electron/engine/formats/npy.ts'
import { errorRate } from '../../electron/engine/recognition/error-rate.ts'
import { writeStageDecoding } from '../../electron/engine/runs/stage-decoding.ts'

ort.env.wasm.numThreads = 1
const newFolder = scratchFolders()
const lengths = [17, 12, 20, 9]
/** Far from mean 0 and deviation 1, so that a lost normalisation shows. */
const frame = (utterance, step) => [50 + 10 * classOfFrame(utterance, step), Math.sin(step) / 20]

function writeJob(job, minibatch) {
  const folder = newFolder()
  const corpus = writeCorpus(folder, lengths, { frame })
  const stages = [{ name: 'frames', criterion: { kind: 'cross-entropy' }, epochs: 2, minibatch }]
  const file = path.join(folder, 'job.yaml')
  fs.writeFileSync(file, JSON.stringify({ corpus, stages, threads: 1, ...job }))
  return { file, corpus, run: path.join(folder, 'run'), out: path.join(folder, 'model.onnx') }
}

it.each([
  [{ kind: 'dnn', width: 8 }, { dim: 10 }, { mode: 'frames', frames: 16 }],
  [{ kind: 'tdnn', layers: 2, width: 8, dropout: 0.1 }, { context: [2, 0] }, { mode: 'utterances' }],
  [{ kind: 'lstm', layers: 1, width: 4 }, {}, { mode: 'truncated', frames: 5, channels: 2 }],
  [{ kind: 'blstm', layers: 1, width: 4, subsampling: 2, fullRate: true }, {}, { mode: 'utterances' }],
])(
  "gives ONNX Runtime a trained %j, which scores stored features as the run's model does",
  async (model, reader, minibatch) => {
    const { file, corpus: files, run, out } = writeJob({ model, reader }, minibatch)
    latticeworkJson(['train', file, '--out', run])
    expect(latticeworkJson(['onnx', run, '--out', out])).toMatchObject({
      stage: 'frames',
      bytes: fs.statSync(out).size,
    })

    const device = openDevice({ device: 'cpu', threads: 1 })
    const { acoustic } = await openTrainedModel(run, device)
    const corpus = open(files, reader)
    const [{ logits }] = acoustic.hearKeys(corpus, ['u0'])
    const priors = corpus.priors()
    corpus.close()
    device.close()
    const expected = Array.from(logits.data, (logit, at) => {
      const label = at % classCount
      const total = logits.data
        .subarray(at - label, at - label + classCount)
        .reduce((sum, each) => sum + Math.exp(each), 0)
      return logit - Math.log(total) - Math.log(priors[label])
    })

    const session = await ort.InferenceSession.create(fs.readFileSync(out))
    const stored = Float32Array.from(Array.from({ length: lengths[0] }, (_, step) => frame(0, step)).flat())
    const actual = await session.run({ features: new ort.Tensor('float32', stored, [lengths[0], 2]) })
    expectClose(actual['labels.logLikelihoods'].data, expected, 1e-5)
  },
)

it('`write` and `onnx` take the best stage, and give a class that was never seen an even prior', async () => {
  const { file, corpus, run, out } = writeJob({ model: { kind: 'dnn', width: 4 } }, { mode: 'utterances' })
  const job = JSON.parse(fs.readFileSync(file, 'utf8'))
  const classes = classCount + 1
  const stages = ['better', 'worse'].map((name) => ({ ...job.stages[0], name, epochs: 1 }))
  fs.writeFileSync(file, JSON.stringify({ ...job, stages, corpus: { ...corpus, classes } }))
  latticeworkJson(['train', file, '--out', run])
  stages.forEach(({ name }, errors) => {
    const utterances = [
      { key: 'u', hypothesis: '', words: 2, errors, substitutions: errors, deletions: 0, insertions: 0 },
    ]
    const weights = { lmWeight: 1, wordPenalty: 0, priorScale: 1 }
    writeStageDecoding(run, name, { step: 1, weights, errorRate: errorRate(utterances), utterances })
  })

  const [logits, scaled] = ['outputs', 'log-likelihoods'].map((values) => {
    const flags = [
      '--features',
      corpus.features,
      '--values',
      values,
      '--format',
      'npy',
      '--out',
      `${run}-${values}`,
    ]
    expect(latticeworkJson(['write', run, ...flags]).stage).toBe('better')
    return readNpyMatrix(`${run}-${values}/u0.npy`).data
  })
  expect(scaled[classCount] - logits[classCount]).toBeCloseTo(Math.log(classes), 5)
  expect(latticeworkJson(['onnx', run, '--out', out]).stage).toBe('better')
  const session = await ort.InferenceSession.create(fs.readFileSync(out))
  const frameScores = await session.run({ features: new ort.Tensor('float32', new Float32Array(2), [1, 2]) })
  const [likelihood, posterior] = ['logLikelihoods', 'logPosteriors'].map(
    (name) => frameScores[`labels.${name}`].data[classCount],
  )
  expect(likelihood - posterior).toBeCloseTo(Math.log(classes), 5)
})

it('a model module that imports the library gets the one that is running', () => {
  const folder = path.dirname(writeJob({}, { mode: 'utterances' }).file)
  fs.mkdirSync(path.join(folder, 'node_modules'))
  fs.symlinkSync(projectRoot, path.join(folder, 'node_modules/latticework'), 'junction')
  const module = path.join(folder, 'model.mjs')
  fs.writeFileSync(
    module,
    `import { graph } from 'latticework'
    export default ({ features, outputs: [{ name, classes }] }) => ({
      [name]: graph.times(new graph.Parameter([classes, features.output.shape[0]], 0, { name: 'w' }), features),
    })`,
  )
  const { file, run } = writeJob({ model: { kind: 'module', path: module } }, { mode: 'utterances' })
  const [{ epochs }] = latticeworkJson(['train', file, '--out', run, '--trust-module', module]).stages
  expect(epochs[1].objective).toBeGreaterThan(epochs[0].objective)
})

it('runs a model module only when it is trusted', () => {
  const module = path.join(projectRoot, 'docs/examples/gru-model.js')
  const model = { kind: 'module', path: module, options: { cells: 4 } }
  const { file, run, out } = writeJob({ model }, { mode: 'utterances' })
  const refusal = (text) => ({ status: 1, stderr: expect.stringContaining(text) })
  expect(latticework(['train', file, '--out', `${run}-untrusted`])).toMatchObject(refusal('--trust-module'))
  const [{ epochs }] = latticeworkJson(['train', file, '--out', run, '--trust-module', module]).stages
  expect(epochs[1].objective).toBeGreaterThan(epochs[0].objective)

  expect(latticework(['onnx', run, '--out', out])).toMatchObject(refusal('--trust-module'))
  expect(latticework(['onnx', run, '--out', out, '--trust-module', module])).toMatchObject(
    refusal('PastValue cannot'),
  )
  expect(fs.existsSync(out)).toBe(false)
})
