// Fifty epochs of AN4 with a small network, so that a leak in each step or utterance has room to show.
import { profile } from '../harness/jobs.js'
import { median } from '../harness/measure.js'
import { crossEntropyJob, htkCorpus } from '../harness/workloads.js'

const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(0)} MB`
const warmEpochs = 10

export default async function* memory({ an4, scratch }) {
  const base = crossEntropyJob(htkCorpus(an4), { threads: 2, epochs: 50 })
  const whole = { minibatch: { mode: 'utterances', utterances: 4 }, optimizer: { kind: 'adam' } }
  const stages = {
    'Cross entropy': {},
    CTC: { ...whole, criterion: { kind: 'ctc' } },
    MMI: { ...whole, criterion: { kind: 'mmi' } },
  }
  for (const [name, stage] of Object.entries(stages)) {
    const job = {
      ...base,
      model: { kind: 'dnn', layers: 1, width: 32 },
      stages: [{ ...base.stages[0], ...stage }],
    }
    const warm = profile(scratch, job).epochs.slice(warmEpochs)
    const [early, late] = [warm.slice(0, 10), warm.slice(-10)].map((epochs) =>
      median(epochs.map(({ residentBytes }) => residentBytes)),
    )
    yield {
      work: `${name}: resident memory in epochs 41 to 50 against 11 to 20`,
      ours: megabytes(late),
      other: megabytes(early),
      ratios: [late / early],
      most: 1.05,
    }
    // A minibatch larger than any before it grows a buffer, so a few may still come.
    const allocations = warm.reduce((sum, epoch) => sum + epoch.allocations, 0)
    const steps = warm.at(-1).step - warm[0].step
    yield {
      work: `${name}: tensors and buffers allocated for each step, after epoch ${warmEpochs}`,
      ours: `${allocations} in ${steps.toLocaleString('en')} steps`,
      ratios: [allocations / steps],
      most: 0.001,
    }
  }
}
