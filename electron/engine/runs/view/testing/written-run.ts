import { Job } from '../../../schema/job/job.ts'
import { RunWriter } from '../../run-writer.ts'

/** The writer of a new run with one stage, `main`, for tests that make up its records. */
export function newRun(folder, criterion = { kind: 'ctc' }, name = 'made-up') {
  const job = Job.parse({ name, corpus: {}, stages: [{ name: 'main', criterion }] })
  return RunWriter.create(folder, job, 'training')
}

export function scored(key, fields = {}) {
  return { stage: 'main', epoch: 1, step: 1, key, frames: 10, status: 'scored', objective: -5, ...fields }
}
