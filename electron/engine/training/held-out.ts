import { type Corpus, openCorpus } from '../corpus/corpus.ts'
import { heldOutRequest } from '../corpus/requests.ts'
import { JobStopped } from '../runs/session/control.ts'
import { onFirstRank, reportActivity, type Session } from '../runs/session/session.ts'
import type { EpochRecord } from '../schema/run/run.ts'
import type { OpenStage } from '../stages/open-stage.ts'
import { type ErrorRateMeter, errorRateMeterOf } from './held-out-errors.ts'
import { minibatchesInOrder } from '../acoustic/in-order.ts'
import { type Learner, sumUtterances } from './learner.ts'
import { Objective } from './objective.ts'

/** The criterion's mean for a frame of held-out data; undefined if none of it could be scored. */
async function heldOutObjective(
  { network, criterion }: Learner,
  corpus: Corpus,
  onProgress: (share: number) => void,
): Promise<number | undefined> {
  const objective = new Objective(network, criterion, corpus.labelStreams)
  let [sum, frames] = [0, 0]
  try {
    for await (const batch of minibatchesInOrder(corpus, network.model, onProgress)) {
      const scored = sumUtterances(batch, objective.forward(batch, true, { retain: false }).outcomes)
      sum += scored.objective
      frames += scored.frames
    }
  } finally {
    objective.dispose()
  }
  return frames > 0 ? sum / frames : undefined
}

/** Scores a stage's weights on held-out data after each epoch. The process that writes the run does it for all. */
export class HeldOutScorer {
  private readonly corpus: Corpus | undefined
  private readonly meter: ErrorRateMeter | undefined

  constructor(
    private readonly session: Session,
    stageIndex: number,
    { corpus, setup }: OpenStage,
    private readonly learner: Learner,
  ) {
    if (session.group.rank > 0) return
    this.meter = errorRateMeterOf(session, stageIndex, setup, corpus.frames)
    const request = heldOutRequest(corpus)
    // Without lattices of its own the held-out set could give only cross entropy, which is not what is being trained.
    if (request?.needs !== corpus.request.needs) return
    this.corpus = openCorpus(request)
    const { skipped } = this.corpus
    if (skipped.length === 0) return
    session.sink.note(
      `Held-out utterances left out of the objective: ${skipped.length}, such as "${skipped[0].key}": ${skipped[0].reason}.`,
    )
  }

  hasData(): Promise<boolean> {
    return onFirstRank(this.session, () => Boolean(this.corpus ?? this.meter))
  }

  /** A stop is a result here, so that all processes hear of it. */
  score(): Promise<EpochRecord['dev'] | 'stopped'> {
    return onFirstRank(this.session, async () => {
      try {
        return await this.learner.withResultWeights(() => this.measure())
      } catch (error) {
        if (error instanceof JobStopped) return 'stopped'
        throw error
      }
    })
  }

  close(): void {
    this.corpus?.close()
  }

  private async measure(): Promise<EpochRecord['dev']> {
    const { session, learner, corpus, meter } = this
    const progressOf = (activity: string) => (share: number) => reportActivity(session, activity, share)
    const objective = corpus && (await heldOutObjective(learner, corpus, progressOf('Scoring held-out data')))
    const errorRate = await meter?.(
      learner.network,
      learner.priors.probabilities,
      progressOf('Decoding held-out data'),
    )
    return { objective, errorRate }
  }
}
