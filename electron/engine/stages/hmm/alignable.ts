// A set of recordings with what it is to be aligned to. This is the one place where an utterance gets its words and pins.
import { fewestFrames } from '../../automata/transcript-graph.ts'
import { skipCauseIn } from '../../corpus/corrections/apply.ts'
import { framePinsOf, labelClockOf } from '../../corpus/corrections/pins.ts'
import type { SkippedUtterance } from '../../corpus/corpus-types.ts'
import type { PreparedFeatures, PreparedUtterance } from '../../corpus/prepared/feature-index.ts'
import { openTranscripts } from '../../corpus/transcripts.ts'
import { cepstraWithDeltas } from '../../features/cepstra.ts'
import { quoted } from '../../formats/io/text.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { readHtkFeatures } from '../../formats/htk/features.ts'
import { type Lexicon, readLexicon } from '../../text/lexicon.ts'
import { phoneSetOf } from '../../hmm/phones.ts'
import { hmmSpeller } from '../../hmm/speller.ts'
import { monophones } from '../../hmm/topologies.ts'
import type { Pin } from '../../recognition/alignment/align.ts'
import { InputError } from '../../schema/errors.ts'
import type { Job } from '../../schema/job/job.ts'
import { explain } from '../../schema/skip-cause.ts'
import type { SetName } from '../../schema/utterance-id.ts'
import { readWords } from '../../text/transcript.ts'

const mostUnlistedShare = 0.8

export interface RecordingSet {
  readonly name: SetName
  readonly prepared: PreparedFeatures
}

export interface Alignable extends PreparedUtterance {
  /** Corrected, and in the lexicon's spelling. */
  readonly words: readonly string[]
  readonly pins: readonly Pin[]
}

export interface AlignableSet extends RecordingSet {
  readonly utterances: readonly Alignable[]
  /** One copy of each, as near as can be to the recording: further copies are no further examples. */
  readonly originals: readonly Alignable[]
  /** The others. */
  readonly unalignable: readonly SkippedUtterance[]
  /** The features that Gaussians take. */
  cepstraOf(utterance: Alignable): FloatMatrix
}

/** `leftOut` are the utterances of the set that cannot be aligned. */
export function requireSomeAlignable(
  job: Job,
  { name, prepared }: RecordingSet,
  leftOut: readonly SkippedUtterance[],
): void {
  if (leftOut.length < prepared.utterances.length) return
  const [{ key, reason }] = leftOut
  throw new InputError(
    `none of the ${leftOut.length} utterances can be aligned. The first, ${quoted(key)}, ${reason}. ` +
      'Check that the transcripts and the lexicon belong to these recordings.',
    { file: job.corpus[name] ?? name },
  )
}

/** Every word has a stand-in, so a lexicon of another language would otherwise train without complaint. */
function requireFittingLexicon({ corpus }: Job, utterances: readonly Alignable[], lexicon: Lexicon): void {
  const said = utterances.flatMap(({ words }) => words)
  const unlisted = said.filter((word) => lexicon.spellingOf(word) === undefined)
  if (unlisted.length <= mostUnlistedShare * said.length) return
  throw new InputError(
    `has only ${said.length - unlisted.length} of the ${said.length} words that are said, and lacks ` +
      `${quoted(unlisted[0])}. Use a lexicon of the transcripts’ language.`,
    { file: corpus.lexicon ?? 'lexicon' },
  )
}

export const lexiconOfJob = ({ corpus }: Job): Lexicon => readLexicon(corpus.lexicon ?? '')

/** Needs no run and no model, so that checking a job finds what training would. */
export function openAlignable(job: Job, set: RecordingSet, lexicon = lexiconOfJob(job)): AlignableSet {
  const { prepared } = set
  const transcripts = openTranscripts(
    { ...job.corpus, transcripts: prepared.transcripts, devTranscripts: prepared.transcripts },
    set.name,
  )
  const speller = hmmSpeller(monophones(phoneSetOf(lexicon.phones)), lexicon)
  const utterances: Alignable[] = []
  const unalignable: SkippedUtterance[] = []
  for (const utterance of prepared.utterances) {
    const { key, frames } = utterance
    const typed = transcripts.wordsOf(key)
    const correction = transcripts.correctionOf(key)
    const clock = labelClockOf(job.reader, {
      set: set.name,
      key: utterance.sourceKey,
      speed: utterance.speed,
    })
    const words = typed && readWords(typed, lexicon)
    if (!words)
      unalignable.push({ key, frames, ...explain(skipCauseIn(correction) ?? { kind: 'noTranscript' }) })
    else if (fewestFrames(speller, words) > frames)
      unalignable.push({ key, frames, ...explain({ kind: 'noAlignment', words: words.length, frames }) })
    else utterances.push({ ...utterance, words, pins: framePinsOf(correction?.boundaries ?? [], clock) })
  }
  requireSomeAlignable(job, set, unalignable)
  requireFittingLexicon(job, utterances, lexicon)

  const [plainSpeed] = [...new Set(utterances.map(({ speed }) => speed))].sort(
    (a, b) => Math.abs(a - 1) - Math.abs(b - 1),
  )
  const toCepstra = cepstraWithDeltas(job.features.kind, prepared.dimension)
  return {
    ...set,
    utterances,
    originals: utterances.filter(({ speed, twinOf }) => speed === plainSpeed && twinOf === undefined),
    unalignable,
    cepstraOf: ({ firstFrame, frames }) =>
      toCepstra(readHtkFeatures(prepared.archive, { first: firstFrame, last: firstFrame + frames - 1 })),
  }
}
