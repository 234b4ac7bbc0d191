// What a job must make from recordings before a stage can train.
import path from 'node:path'
import { type PreparedFeatures, readPreparedFeatures } from '../corpus/prepared/feature-index.ts'
import { prepareFeatures } from '../corpus/prepared/prepare.ts'
import { joinLines, quoted } from '../formats/io/text.ts'
import { writeFileAtomically } from '../formats/io/write.ts'
import { readLexicon, unlistedWords } from '../text/lexicon.ts'
import type { SkippedUtterance } from '../corpus/corpus-types.ts'
import { listCheckpoints } from '../runs/run-folder.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'
import { factsOf, usesLattices } from '../schema/job/criterion.ts'
import { InputError } from '../schema/errors.ts'
import type { Job } from '../schema/job/job.ts'
import { beginActivity, type Session } from '../runs/session/session.ts'
import { prepareHmmStage, type RecordingSet } from './hmm-stage.ts'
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
const missingWordsShown = 8

function requireNetworkBeforeLattices(job: Job): void {
  const first = job.stages.find((stage) => usesOwnHmms(job, stage))
  if (!first || !usesLattices(first.criterion)) return
  throw new InputError(
    `Stage "${first.name}" uses ${factsOf(first.criterion).title}, whose lattices come from a trained network. ` +
      'Put a cross-entropy stage before it.',
  )
}

function prepareSet(session: Session, name: RecordingSet['name'], data: string): RecordingSet {
  const { job, folder, sink } = session
  const out = path.join(folder, 'features', name)
  // Once training has begun, alignments and reading positions rest on these features, whatever becomes of the recordings.
  const inUse = listCheckpoints(folder).length > 0 ? readPreparedFeatures(out) : undefined
  const prepared =
    inUse ??
    prepareFeatures({
      data,
      config: name === 'train' ? job.features : { ...job.features, speeds: [1] },
      out,
      onProgress: beginActivity(session, 'Computing features'),
    })
  for (const note of prepared.notes) sink.note(note)
  const [first] = prepared.skipped
  if (name === 'dev' && first) {
    sink.note(
      `Held-out recordings left out: ${prepared.skipped.length}, such as ${quoted(first.key)}, which ${first.reason}`,
    )
  }
  return { name, prepared }
}

function reportMissingWords(
  { job, folder, sink }: Session,
  lexicon: string,
  { utterances }: PreparedFeatures,
): void {
  const once = utterances.filter(({ speed }) => speed === job.features.speeds[0])
  const missing = unlistedWords(
    readLexicon(lexicon),
    once.map(({ words }) => words ?? []),
  )
  if (missing.length === 0) return
  writeFileAtomically(
    path.join(folder, missingWordsFile),
    joinLines(missing.map(({ word, count, phones }) => `${word} ${count} ${phones.join(' ')}`)),
  )
  const shown = missing.slice(0, missingWordsShown).map(({ word, count }) => `${word} (${count})`)
  const rest =
    missing.length > shown.length ? ` and ${missing.length - shown.length} more, in ${missingWordsFile}` : ''
  sink.note(`Words missing from the lexicon: ${shown.join(', ')}${rest}.`)
}

/** Called before each stage trains or resumes. Work that is already in the run folder is not done again. */
export async function prepareStage(session: Session, stageIndex: number): Promise<PreparedStage> {
  const { job } = session
  const { train, dev, lexicon } = job.corpus
  if (!train) return { corpus: job.corpus, leftOut: [] }
  requireNetworkBeforeLattices(job)
  const sets = [prepareSet(session, 'train', train), ...(dev ? [prepareSet(session, 'dev', dev)] : [])]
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
