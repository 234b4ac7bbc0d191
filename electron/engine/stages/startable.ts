// What can be known to stop a job before any of its corpus is read.
import fs from 'node:fs'
import path from 'node:path'
import { loadLanguageModel } from '../automata/language-model.ts'
import { inputsOf } from '../runs/inputs/fingerprints.ts'
import { InputError } from '../schema/errors.ts'
import type { Job } from '../schema/job/job.ts'
import { requireNetworkBeforeLattices } from './hmm/hmm-stage.ts'
import { requireTrainableStages } from './model-fit.ts'

function requireInputs(job: Job): void {
  for (const { key, location } of job.stages.flatMap((stage) => inputsOf(job, stage))) {
    // A wildcard counts as being there if its folder is.
    if (fs.existsSync(location) || (/[*?]/.test(location) && fs.existsSync(path.dirname(location)))) continue
    throw new InputError(`no such file or folder. Check ${key}.`, { file: location })
  }
}

/** It needs no run folder, so a mistyped job leaves no failed run in the way of the corrected one. */
export async function requireStartable(job: Job): Promise<void> {
  requireInputs(job)
  requireNetworkBeforeLattices(job)
  await requireTrainableStages(job)
  if (job.corpus.lm) loadLanguageModel(job.corpus.lm)
}
