// Where an HMM stage's alignments and lattices get their scores: the stage before or, for the first, a flat start.
import { cepstraWithDeltas } from '../features/cepstra.ts'
import type { PreparedFeatures } from '../corpus/prepared/feature-index.ts'
import type { HmmSet } from '../formats/cntk/hmm-set.ts'
import type { FloatMatrix } from '../formats/matrix.ts'
import { loadMatrix, openMatrices } from '../formats/matrix-files.ts'
import type { Lexicon } from '../text/lexicon.ts'
import type { Job } from '../schema/job/job.ts'
import type { Skipped } from '../schema/outcome.ts'
import type { TranscriptGraph } from '../recognition/alignment/align.ts'
import { type FlatStartUtterance, trainGaussians } from '../recognition/alignment/flat-start.ts'
import { phonesOfUnits } from '../hmm/inventory.ts'
import type { Speller } from '../text/speller.ts'
import { beginActivity, type Session } from '../runs/session/session.ts'
import type { NetworkModel } from '../acoustic/network-model.ts'

/** Gaussians are trained on about this many frames, from all over the corpus. More make no better alignments. */
const flatStartFrames = 130_000
const utterancesAtOnce = 16

/** A set of recordings, with the transcripts that it is to be aligned to. */
export interface AlignableSet {
  readonly prepared: PreparedFeatures
  graphOf(key: string): TranscriptGraph | Skipped
}

export interface Alignable {
  readonly key: string
  readonly transcript: TranscriptGraph
  readonly scores: FloatMatrix
}

/** Gives log-likelihoods for those utterances of a set that have a graph. */
export type ScoreSource = (set: AlignableSet) => AsyncIterable<Alignable[]> | Iterable<Alignable[]>

export interface Hmms {
  readonly hmm: HmmSet
  readonly lexicon: Lexicon
  readonly speller: Speller
}

/** The utterances that have a graph, thinned to one in `step`. */
function* cepstraOf(set: AlignableSet, job: Job, step = 1): Generator<FlatStartUtterance & { key: string }> {
  const toCepstra = cepstraWithDeltas(job.features.kind, set.prepared.dimension)
  let due = 0
  for (const entry of openMatrices(set.prepared.features).entries) {
    if (--due > 0) continue
    const transcript = set.graphOf(entry.key)
    if (transcript.status === 'skipped') continue
    due += step
    yield { key: entry.key, transcript, features: toCepstra(loadMatrix(entry)) }
  }
}

export function flatStart(
  session: Session,
  training: AlignableSet,
  { hmm, lexicon, speller }: Hmms,
): ScoreSource {
  const { job, device } = session
  const onProgress = beginActivity(session, 'Flat start')
  const frames = training.prepared.utterances.reduce((sum, utterance) => sum + utterance.frames, 0)
  const sample = [...cepstraOf(training, job, Math.max(1, frames / flatStartFrames))]
  const model = trainGaussians(sample, speller, phonesOfUnits(hmm, lexicon), device.threads, onProgress)
  return function* (set) {
    let batch: Alignable[] = []
    for (const utterance of cepstraOf(set, job)) {
      if (batch.push({ ...utterance, scores: model.score(utterance) }) < utterancesAtOnce) continue
      yield batch
      batch = []
    }
    yield batch
  }
}

/** Whole priors are divided out, as the lattice criteria do. */
export function networkScores({ corpus: { extraInputs } }: Job, model: NetworkModel): ScoreSource {
  return async function* (set) {
    for await (const batch of model.hearFeatures({ extraInputs, features: set.prepared.features })) {
      yield batch.flatMap((heard) => {
        const transcript = set.graphOf(heard.key)
        return transcript.status === 'skipped'
          ? []
          : { key: heard.key, transcript, scores: model.scoresOf(heard, 1) }
      })
    }
  }
}
