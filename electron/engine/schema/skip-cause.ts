// Why an utterance is left out. A cause is data; this table alone puts it into words, which follow the utterance's name.
import { countOf } from './quantities.ts'

const quote = (text: string): string => JSON.stringify(text)

const wordings = {
  // In the lists of a corpus.
  excluded: () => 'is excluded in the corrections',
  emptiedTranscript: () => 'has a corrected transcript with no words; type <sil> if it is silent',
  notInCorpus: () => 'is not in the corpus',
  noTranscript: () => 'has no transcript',
  noRecording: ({ file }: { file: string }) => `has a transcript in ${file}, but no recording`,
  unlistedRecording: ({ recording, list }: { recording: string; list: string }) =>
    `is cut from ${quote(recording)}, which is not in ${list}`,
  noSegment: () => 'is in wav.scp, but no segment is cut from it',
  notInManifest: ({ manifest }: { manifest: string }) =>
    `is in the folder, but not in ${manifest}. To take only what that file lists, name it as the corpus`,
  unreadEntry: ({ what }: { what: string }) => `is ${what}, which is not read`,
  badSegment: ({ start, end }: { start: number; end: number }) => `has a segment from ${start} to ${end} s`,

  // In its recording.
  silentAudio: ({ file }: { file: string }) => `is silent in ${file}`,
  channelsCancel: ({ file }: { file: string }) =>
    `is silent once the channels of ${file} are mixed, as they cancel. Keep one channel`,
  heldOut: ({ heldOutKey }: { heldOutKey: string }) =>
    `is also in the held-out set, as ${quote(heldOutKey)} (corpus.allowOverlap would keep it)`,
  unreadableAudio: ({ detail }: { detail: string }) => `has no features: ${detail}`,

  // In its streams of features and labels. `stream` is a noun, such as "features".
  missingStream: ({ stream }: { stream: string }) => `has no ${stream}`,
  emptyStream: ({ stream }: { stream: string }) => `has empty ${stream}`,
  unreadableStream: ({ stream, detail }: { stream: string; detail: string }) =>
    `has unreadable ${stream} (${detail})`,
  wrongChecksum: ({ file }: { file: string }) => `has features in ${file}, whose checksum is wrong`,
  lengthsDiffer: ({ frames, stream, other }: { frames: number; stream: string; other: number }) =>
    `has ${frames} frames of features but ${other} of ${stream}`,
  featuresNotFinite: ({ frame, stream }: { frame: number; stream: string }) =>
    `has NaN or infinity in frame ${frame} of its ${stream}`,
  tooLong: ({ mostFrames }: { mostFrames: number }) =>
    `is longer than reader.maxUtteranceFrames, ${mostFrames}`,
  pinWithoutPhones: ({ before, after }: { before: string; after: string }) =>
    `has a corrected boundary between ${quote(before)} and ${quote(after)}, which its labels lack`,
  squeezedPhone: () => 'has corrected boundaries that leave a phone no frame',

  // In its target. `frames` are counted after subsampling.
  unknownWord: ({ word }: { word: string }) =>
    `has the word ${quote(word)}, which is missing from the lexicon`,
  unknownToken: ({ token }: { token: string }) => `has ${quote(token)}, which is not among the tokens`,
  blankInTarget: ({ blank }: { blank: number }) => `has the blank, class ${blank}, in its target`,
  targetTooLong: (fit: { labels: number; repeats: number; frames: number; subsampling: number }) =>
    `needs ${fit.labels + fit.repeats} frames, has ${fit.frames}` +
    (fit.subsampling > 1 ? ` after ${fit.subsampling}x subsampling` : '') +
    ` (labels: ${fit.labels}, repeats: ${fit.repeats})`,
  delayNotMet: () => 'has no path that meets the delay constraint',
  noAlignment: ({ words, frames }: { words: number; frames: number }) =>
    `has ${countOf(words, 'word')}, which no path fits into ${frames} frames`,
  pinsNotMet: ({ frames }: { frames: readonly number[] }) =>
    `has no alignment that keeps the boundaries pinned at frame ${frames.join(', ')}`,

  // In its lattice or its reference.
  noLattice: () => 'has no lattice',
  searchDied: () => 'has no lattice: no path in the beam reached its end',
  unusableLattice: ({ detail }: { detail: string }) => `has an unusable lattice (${detail})`,
  latticeLength: ({ frames, other }: { frames: number; other: number }) =>
    `has ${frames} frames but a lattice of ${other}`,
  noLatticePath: () => 'has no complete path through its lattice that the HMMs allow',
  noGraphPath: ({ graph, frames }: { graph: 'numerator' | 'denominator'; frames: number }) =>
    `has no path of ${countOf(frames, 'frame')} through its ${graph}`,
  noUnitMarks: () =>
    'cannot be realigned: the fifth field of its MLF does not mark its phones with known units',
  phoneCannotLast: () =>
    'has a reference phone that cannot be realigned: its HMM allows no path of that length',
  forbiddenState: ({ frame }: { frame: number }) =>
    `has a reference state at frame ${frame} that the HMMs do not allow there`,

  // In its scores.
  modelFailed: ({ seconds, detail }: { seconds: number; detail: string }) =>
    `lasts ${seconds.toFixed(2)} s, and the model failed on it (${detail})`,
  notScored: () => 'could not be scored',
  notAmongScores: () => 'is not among the scores',
  noFrames: () => 'has no frames',
  classesDiffer: ({ classes, first }: { classes: number; first: number }) =>
    `has ${classes} classes, but the first utterance has ${first}`,
  scoresNotFinite: () => 'has scores that are not finite',
  pathsBlocked: () => 'has every path blocked by a score of -infinity',
  referenceBlocked: () => 'has a score of -infinity on its reference',
  gradientNotFinite: () => 'was in a minibatch whose gradient was not finite',
}

type Kind = keyof typeof wordings
type FactsOf<Wording> = Wording extends (facts: infer Facts) => string ? Facts : never

/** A `kind` of the table above, with the facts that its wording takes. */
export type SkipCause = { [K in Kind]: Readonly<{ kind: K } & FactsOf<(typeof wordings)[K]>> }[Kind]

/** A cause in words. One that was read from a stored run may have only the words. */
export interface Explained {
  readonly reason: string
  readonly cause?: SkipCause
}

export function explain(cause: SkipCause): Required<Explained> {
  const word = wordings[cause.kind] as (facts: SkipCause) => string
  return { reason: word(cause), cause }
}
