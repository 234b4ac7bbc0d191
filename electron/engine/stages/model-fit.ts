// Whether a stage can train its model at all. Nothing here takes memory for weights.
import os from 'node:os'
import { bytesPerElement } from '../backend/tensor.ts'
import { totalSize } from '../graph/shape.ts'
import { variablesUnder } from '../graph/traversal.ts'
import { buildModel, type Model } from '../networks/model.ts'
import { InputError } from '../schema/errors.ts'
import { factsOf, usesLattices } from '../schema/job/criterion.ts'
import type { Job } from '../schema/job/job.ts'
import type { StageConfig } from '../schema/job/stage.ts'
import { formatCount } from '../schema/quantities.ts'

const gibibytes = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GiB`

/** Any machine that runs Node has this much to spare, and asking for the limits takes a while. */
const surelyFreeBytes = 2 ** 28

/** A container's limit counts, and so does the `ulimit -v` of a scheduler. */
function memoryBytes(): number {
  const { userLimits = {} } = process.report.getReport() as {
    userLimits?: Record<string, { soft: number | string }>
  }
  // In bytes, whatever unit the name ends in.
  const addressSpace = Object.entries(userLimits).find(([name]) => name.startsWith('virtual_memory'))?.[1]
    .soft
  return Math.min(os.totalmem(), process.constrainedMemory() || Infinity, Number(addressSpace) || Infinity)
}

/** Leaves out activations, so a model that is refused is sure not to fit. */
function trainingBytes(
  parameters: number,
  { precision }: Model,
  { optimizer, average }: StageConfig,
): number {
  const kept = (optimizer.kind === 'adam' ? 3 : 1) + (average ? 1 : 0)
  // What is kept is copied for a checkpoint; the gradient and the first values come on top.
  return parameters * bytesPerElement(precision) * (2 * kept + 2)
}

export function parameterCountOf({ outputs }: Model): number {
  return variablesUnder(outputs.map(({ logits }) => logits))
    .filter((variable) => variable.is('parameter'))
    .reduce((sum, { shape }) => sum + totalSize(shape), 0)
}

function whyNotTrainable(model: Model, stage: StageConfig): string | undefined {
  const { mode } = stage.minibatch
  const { title, hmms } = factsOf(stage.criterion)
  if (mode === 'frames' && model.needsNeighbours)
    return 'shuffles frames, but its model needs their neighbours. Use the minibatch mode "utterances".'
  if (mode === 'truncated' && model.needsWholeUtterances)
    return 'truncates utterances, but its model looks ahead or subsamples. Use the minibatch mode "utterances".'
  const mayRepeat = usesLattices(stage.criterion) && stage.criterion.repeatScores
  if (hmms === 'of-labels' && !mayRepeat && model.subsampling > 1) {
    return (
      `uses ${title}, which needs a score for every frame, but the model gives one for every ${model.subsampling}. ` +
      `Set model.fullRate, or model.subsampling to 1${usesLattices(stage.criterion) ? ', or the criterion’s repeatScores' : ''}.`
    )
  }
  const parameters = parameterCountOf(model)
  const needed = trainingBytes(parameters, model, stage)
  const available = needed < surelyFreeBytes ? Infinity : memoryBytes()
  if (needed <= available) return undefined
  return (
    `has a model of at least ${formatCount(parameters)} parameters, which takes ${gibibytes(needed)} to train, ` +
    `but there are ${gibibytes(available)} of memory. Lower model.width or model.layers.`
  )
}

export function requireTrainable(model: Model, stage: StageConfig): void {
  const problem = whyNotTrainable(model, stage)
  if (problem) throw new InputError(`Stage "${stage.name}" ${problem}`)
}

/** Small sizes that any built-in model takes. How it depends on time is the same for all sizes. */
const nominalShape = { inputs: [{ name: 'features', dim: 40 }], outputs: [{ name: 'labels', classes: 2 }] }

/** Refuses, before any corpus is read, a job with a stage that could not train its model. Modules are not run. */
export async function requireTrainableStages(job: Job): Promise<void> {
  for (const stage of job.stages) {
    const config = stage.model ?? job.model
    if (config.kind !== 'module')
      requireTrainable(await buildModel(config, { ...nominalShape, precision: job.precision }), stage)
  }
}
