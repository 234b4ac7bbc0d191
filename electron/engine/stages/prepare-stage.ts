// What a job must make from recordings before a stage can train.
import path from 'node:path'
import type { PreparedFeatures } from '../corpus/prepared/feature-index.ts'
import { prepareSets } from '../corpus/prepared/sets.ts'
import { describeUnlisted, unlistedWordsIn } from '../corpus/prepared/unlisted-words.ts'
import { joinLines, quoted } from '../formats/io/text.ts'
import { writeFileAtomically } from '../formats/io/write.ts'
import { readLexicon } from '../text/lexicon.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'
import { listCheckpoints } from '../runs/run-folder.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import { beginActivity, type Session } from '../runs/session/session.ts'
import type { RecordingSet } from './hmm/alignable.ts'
import { prepareHmmStage, requireNetworkBeforeLattices } from './hmm/hmm-stage.ts'
import { usesOwnHmms } from './models/stage-model.ts'

export { errorRateMeterOf, finishStage } from '../training/held-out-errors.ts'

/** Plain data: it is made by the process that writes the run, and sent to any others. */
export interface PreparedStage {
  /** What the reader is to read. */
  readonly corpus: CorpusConfig
  readonly preparedFeatures?: string
  readonly leftOut: readonly SkippedUtterance[]
}

const missingWordsFile = 'missing-words.txt'

/** The training set comes first. */
async function recordingSets(session: Session): Promise<RecordingSet[]> {
  const { job, folder, sink, device } = session
  const reports: Partial<Record<RecordingSet['name'], (share: number) => void>> = {}
  const { train, dev } = await prepareSets(job, {
    folder,
    keep: listCheckpoints(folder).length > 0,
    threads: device.threads,
    onProgress: (set, share) =>
      (reports[set] ??= beginActivity(
        session,
        set === 'dev' ? 'Computing held-out features' : 'Computing features',
      ))(share),
  })
  for (const note of [...(train?.notes ?? []), ...(dev?.notes ?? [])]) sink.note(note)
  const first = dev?.skipped.at(0)
  if (dev && first) {
    sink.note(
      `Held-out recordings left out: ${dev.skipped.length}, such as ${quoted(first.key)}, which ${first.reason}`,
    )
  }
  return (['train', 'dev'] as const).flatMap((name) => {
    const prepared = { train, dev }[name]
    return prepared ? { name, prepared } : []
  })
}

function reportMissingWords({ folder, sink }: Session, lexicon: string, prepared: PreparedFeatures): void {
  const missing = unlistedWordsIn(prepared, readLexicon(lexicon))
  if (missing.length === 0) return
  writeFileAtomically(
    path.join(folder, missingWordsFile),
    joinLines(missing.map(({ word, count, phones }) => `${word} ${count} ${phones.join(' ')}`)),
  )
  sink.note(describeUnlisted(missing, `in ${missingWordsFile}`))
}

/** Called before each stage trains or resumes. Work that is already in the run folder is not done again. */
export async function prepareStage(session: Session, stageIndex: number): Promise<PreparedStage> {
  const { job } = session
  const { train, lexicon } = job.corpus
  if (!train) return { corpus: job.corpus, leftOut: [] }
  requireNetworkBeforeLattices(job)
  const sets = await recordingSets(session)
  const [training, heldOut] = [sets[0].prepared, sets.at(1)?.prepared]
  if (lexicon) reportMissingWords(session, lexicon, training)
  const made = usesOwnHmms(job, job.stages[stageIndex])
    ? await prepareHmmStage(session, stageIndex, sets)
    : undefined
  return {
    corpus: {
      ...job.corpus,
      features: training.features,
      transcripts: training.transcripts,
      devFeatures: heldOut?.features,
      devTranscripts: heldOut?.transcripts,
      ...made?.corpus,
    },
    preparedFeatures: path.dirname(training.index),
    leftOut: [...training.skipped, ...(made?.leftOut ?? [])],
  }
}
