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
import type { Job } from '../schema/job/job.ts'
import type { SetName } from '../schema/utterance-id.ts'
import { beginActivity, type Session } from '../runs/session/session.ts'
import { prepareHmmStage } from './hmm/hmm-stage.ts'
import { usesOwnHmms } from './models/stage-model.ts'
import type { StageData } from './open-stage.ts'

/** Plain data: it is made by the process that writes the run, and sent to any others. */
export interface PreparedStage extends StageData {
  readonly leftOut: readonly SkippedUtterance[]
}

/** The features of a job's recordings. Empty for a job on ready-made features. */
export type PreparedSets = Partial<Record<SetName, PreparedFeatures>>

const missingWordsFile = 'missing-words.txt'

/** Puts the features of the job's recordings into the run. */
export async function prepareRecordings(session: Session): Promise<PreparedSets> {
  const { job, folder, sink, device } = session
  const reports: Partial<Record<SetName, (share: number) => void>> = {}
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
  return { train, dev }
}

/** What a stage reads of a job's corpus, but for any alignments and lattices of its own. */
export function dataOfRecordings({ corpus }: Job, { train, dev }: PreparedSets): StageData {
  if (!train) return { corpus }
  return {
    corpus: {
      ...corpus,
      features: train.features,
      transcripts: train.transcripts,
      devFeatures: dev?.features,
      devTranscripts: dev?.transcripts,
    },
    preparedFeatures: path.dirname(train.index),
  }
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
  const sets = job.corpus.train ? await prepareRecordings(session) : {}
  const data = dataOfRecordings(job, sets)
  const { train, dev } = sets
  if (!train) return { ...data, leftOut: [] }
  if (job.corpus.lexicon) reportMissingWords(session, job.corpus.lexicon, train)
  if (!usesOwnHmms(job, job.stages[stageIndex])) return { ...data, leftOut: train.skipped }
  const made = await prepareHmmStage(session, stageIndex, [
    { name: 'train', prepared: train },
    ...(dev ? [{ name: 'dev', prepared: dev } as const] : []),
  ])
  return { ...data, corpus: { ...data.corpus, ...made.corpus }, leftOut: [...train.skipped, ...made.leftOut] }
}
