import { z } from 'zod'
import { Job } from '../job/job.ts'

/** A stored job has every default filled in, so one without this key is from the first release. */
const FirstRelease = z.looseObject({
  corpus: z.looseObject({ extraInputs: z.array(z.looseObject({})).optional() }),
  features: z.looseObject({ digitalSilence: z.undefined().optional() }),
})

/** job.yaml in a run folder. A run of the first release goes on reading its corpus as it did when it was trained. */
export const StoredJob = z.preprocess((stored) => {
  const { data } = FirstRelease.safeParse(stored)
  if (!data) return stored
  const extraInputs = data.corpus.extraInputs?.map((input) => ({ ...input, pairByLine: true }))
  return {
    ...data,
    corpus: { ...data.corpus, verbatim: true, allowOverlap: true, extraInputs },
    features: { ...data.features, digitalSilence: 'keep' },
  }
}, Job)
