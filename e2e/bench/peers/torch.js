// Hands PyTorch the very weights and minibatches that a job had.
import path from 'node:path'
import {
  corpusRequestOf,
  openCorpus,
  openReader,
  writeSafetensors,
} from '../../../dist/electron/engine/index.js'
import { readJob } from '../../../dist/electron/engine/runs/run-folder.js'
import { runPeer } from './install.js'

export function runTorch(threads, ...args) {
  const script = path.join(import.meta.dirname, 'torch_side.py')
  return JSON.parse(runPeer('torch', 'python', [script, ...args], { threads }).stdout)
}

/** Writes every minibatch of a run's only stage, ready made, so that PyTorch spends no time on reading. */
export async function writeMinibatches(run, file) {
  const job = readJob(run)
  const [stage] = job.stages
  const corpus = openCorpus(corpusRequestOf(job, stage))
  const reader = openReader(corpus, { worker: false })
  const [input, output] = [corpus.inputs[0], corpus.labelStreams[0]]
  const tensors = new Map()
  for (let epoch = 1; epoch <= stage.epochs; epoch++) {
    let step = 0
    const minibatches = await reader.startEpoch({ epoch, minibatch: stage.minibatch, seed: job.seed })
    for await (const { layout, features, labels, utterances } of minibatches) {
      const inChannels = layout.sequences.toSorted((a, b) => a.channel - b.channel)
      const targets = output.ctc
        ? Float32Array.from(inChannels.flatMap(({ id }) => [...utterances[id].target.labels]))
        : Float32Array.from(labels[output.name].classes)
      const shape = [layout.steps, layout.channels, input.dim]
      tensors.set(`${epoch}/${step}/features`, { shape, data: features[input.name].slice() })
      tensors.set(`${epoch}/${step++}/targets`, { shape: [targets.length], data: targets })
    }
  }
  await reader.close()
  corpus.close()
  writeSafetensors(file, { tensors, metadata: {} })
}
