import { whyTooFewAreLeft } from '../corpus/skipped-share.ts'
import { beginActivity, type Session } from '../runs/session/session.ts'
import { InputError } from '../schema/errors.ts'
import { prepareRecordings } from '../stages/prepare-stage.ts'
import { previewSignature, previewStage } from '../stages/preview-stage.ts'

/** Before the first stage trains, refuses what a stage that reads the corpus otherwise would refuse hours later. */
export async function requireLaterStagesCanOpen(session: Session): Promise<void> {
  const { job, device } = session
  const signatures = job.stages.map((_, index) => previewSignature(job, index))
  const later = [...job.stages.keys()].filter(
    (index) => index > 0 && signatures.indexOf(signatures[index]) === index,
  )
  if (later.length === 0) return
  const sets = job.corpus.train ? await prepareRecordings(session) : {}
  for (const index of later) {
    const { name } = job.stages[index]
    beginActivity(session, `Checking stage ${name}`)
    await previewStage(job, index, sets, device, ({ corpus, unreadable, leftOut }) => {
      const refusal = unreadable.at(0) ?? whyTooFewAreLeft(corpus, leftOut.train)
      if (refusal) throw new InputError(`Stage "${name}": ${refusal}`)
    })
  }
}
