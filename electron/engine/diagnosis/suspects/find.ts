import { rankUtterances } from './ranking.ts'
import type { Rehearing } from './rehearing-signal.ts'
import { listCheckpoints, readManifest } from '../../runs/run-folder.ts'
import { readStageSetup } from '../../runs/stage-setup.ts'
import type { Reading } from '../../runs/view/run-follower.ts'
import { factsOf } from '../../schema/job/criterion.ts'
import type { Suspect } from '../../schema/view/suspects.ts'
import { canRecognize } from '../../stages/models/stage-model.ts'
import { rehear, type RehearOptions } from './rehear.ts'

/** Of a larger corpus, only this many are recognised: those that the records make most suspect. */
const mostReheard = 2000

/** How far through a stage its checkpoints are taken from. CTC learns wrong words by heart sooner than HMMs do. */
const checkpointShares = { tokens: [0.4, 0.7, 1], states: [0.8, 1] }

/** Of the stages that can recognise words, the one that has trained longest. */
function stageToRehear({ job, index: { folder, epochs } }: Reading): string | undefined {
  if (readManifest(folder).kind !== 'training') return undefined
  const epochsOf = (name: string): number => epochs.filter(({ stage }) => stage === name).length
  const canRehear = (stage: (typeof job.stages)[number]): boolean => {
    const setup = readStageSetup(folder, stage.name)
    return setup.corpus.transcripts !== undefined && canRecognize({ folder, job, stage, setup })
  }
  const usable = job.stages.filter((stage) => epochsOf(stage.name) > 0 && canRehear(stage))
  return usable.map(({ name }) => name).sort((a, b) => epochsOf(b) - epochsOf(a))[0]
}

/** Ranks a run's utterances by its records and, where it can recognise words, by recognising them anew. */
export async function findSuspects(
  reading: Reading,
  options: Omit<RehearOptions, 'stage' | 'step'> = {},
): Promise<Suspect[]> {
  const byRecords = rankUtterances(reading)
  const stage = stageToRehear(reading)
  if (stage === undefined) return byRecords
  const {
    job,
    index: { folder },
  } = reading
  const steps = listCheckpoints(folder).flatMap((entry) =>
    job.stages[entry.stage].name === stage ? entry.step : [],
  )
  const stepAt = (share: number): number | undefined =>
    steps.find((step) => step - steps[0] >= share * (steps[steps.length - 1] - steps[0]))
  const keys = byRecords.slice(0, mostReheard).map(({ key }) => key)
  const { classes } = factsOf(job.stages[job.stages.findIndex(({ name }) => name === stage)].criterion)
  const rehearings: Rehearing[][] = []
  for (const step of new Set(checkpointShares[classes].map(stepAt)))
    rehearings.push(await rehear(folder, keys, { ...options, stage, step }))
  return rankUtterances(reading, rehearings)
}
