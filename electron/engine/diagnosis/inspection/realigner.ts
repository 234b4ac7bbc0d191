// Aligns one corrected utterance in the classes of a stage whose job makes its own alignments.
import type { Heard } from '../../acoustic/acoustic-model.ts'
import { transcriptGraph } from '../../automata/transcript-graph.ts'
import { cepstraWithDeltas } from '../../features/cepstra.ts'
import type { Matrix } from '../../formats/matrix.ts'
import type { HmmModel } from '../../hmm/model.ts'
import { hmmSpeller } from '../../hmm/speller.ts'
import { align, type Alignment, type Pin } from '../../recognition/alignment/align.ts'
import { inChainClasses } from '../../recognition/alignment/contexts.ts'
import { alignWithGaussians } from '../../recognition/alignment/mixtures.ts'
import type { SpeechModel } from '../../recognition/speech-model.ts'
import type { Skipped } from '../../schema/outcome.ts'
import { lexiconOfJob } from '../../stages/hmm/alignable.ts'
import { gaussiansOfRun } from '../../stages/hmm/sources.ts'
import type { RunStage } from '../../stages/models/stage-model.ts'
import { readWords } from '../../text/transcript.ts'

export interface RealignmentRequest {
  readonly model: SpeechModel
  readonly heard: Heard
  readonly features: Matrix
  readonly typed: readonly string[]
  readonly pins: readonly Pin[]
}

/** The alignment has a class for each frame of the features. */
export type Realigner = (request: RealignmentRequest) => Alignment | Skipped

/**
 * The checkpoint on show does the aligning, unless it is lattice-free MMI's, whose frames are too coarse to hold a pin.
 * The run's Gaussians then stand in, as they can in training.
 */
export function openRealigner({ folder, job }: RunStage, hmm: HmmModel): Realigner {
  const lexicon = lexiconOfJob(job)
  const gaussians = hmm.topology === 'chain' ? gaussiansOfRun(folder) : undefined
  const speller = hmmSpeller(gaussians?.hmm ?? hmm, lexicon)
  return ({ model, heard, features, typed, pins }) => {
    const transcript = transcriptGraph(speller, readWords(typed, lexicon))
    if (transcript.status === 'skipped') return transcript
    if (!gaussians) return align([{ transcript, pins, scores: model.acoustic.scoresOf(heard, 1) }], 1)[0]
    const cepstra = cepstraWithDeltas(job.features.kind, features.cols)(features)
    const [{ alignment }] = alignWithGaussians(
      gaussians.mixtures,
      [{ transcript, pins, features: cepstra }],
      1,
    )
    return alignment.status === 'skipped' ? alignment : inChainClasses(alignment, gaussians.hmm, hmm)
  }
}
