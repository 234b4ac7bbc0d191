// Forced alignment: the best path through a transcript's graph.
import { entryPort, exitPort } from '../../automata/phone-graph.ts'
import type { Place, TranscriptGraph } from '../../automata/transcript-graph.ts'
import { alignmentAddon, type Gate, type Pruning } from '../../backend/alignment-kernels.ts'
import type { MlfSegment } from '../../formats/htk/mlf.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { withoutStress } from '../../text/stress.ts'
import type { FrameClock } from '../../schema/frame-clock.ts'
import { type Skipped, skipped } from '../../schema/outcome.ts'
import { wordEndAfter } from '../ctc-paths.ts'

/** The word that marks a pause in an MLF or a lattice. */
export const pauseWord = '<sil>'

/** For a network's scores. */
const usualPruning: Pruning = { beam: 200, maxActive: 1000 }
/** A loose transcript may be taken up again at any word, so the paths into all of them must fit in the beam. */
const loosePathsPerWord = 12
/** A pin may force a path that was far behind until then. */
const pinnedPruning: Pruning = { beam: Infinity, maxActive: 5000 }

/** Frames [start, end). */
export interface AlignedPhone extends Place {
  readonly unit: string
  readonly start: number
  readonly end: number
}

export interface Alignment {
  readonly status: 'aligned'
  /** Of the frames and the graph together. */
  readonly score: number
  readonly words: readonly string[]
  /** For each frame. Unknown speech has a negative one. */
  readonly classes: Int32Array
  /** They cover every frame, so pauses and separators are among them. */
  readonly phones: readonly AlignedPhone[]
}

/** A boundary that the user has fixed: a phone named `before` ends, and one named `after` begins, at `frame`. */
export interface Pin {
  readonly frame: number
  readonly before: string
  readonly after: string
}

export interface AlignmentRequest {
  readonly transcript: TranscriptGraph
  /** [frames, classes] log-likelihoods. */
  readonly scores: FloatMatrix
  /** For a loose transcript: the score of unknown speech at each frame. */
  readonly unknownSpeech?: Float32Array
  readonly pins?: readonly Pin[]
}

/** What the native search needs of one utterance, however its frames are scored. */
export function searchOf(
  transcript: TranscriptGraph,
  frames: number,
  pruning: Pruning,
  pins: readonly Pin[] = [],
): Pruning & { graph: TranscriptGraph['graph']; gates: Gate[]; path: Int32Array } {
  const { graph, ports, copies, copyOf, places } = transcript
  const gate = (frame: number, phone: string, port: number): Gate => {
    const isNamed = places.map((place) => withoutStress(place.phone) === withoutStress(phone))
    return {
      frame,
      isOpen: ports.map((flags, state) => (isNamed[copies[copyOf[state]].node] ? flags & port : 0)),
    }
  }
  const gates = pins
    .flatMap(({ frame, before, after }) => [gate(frame - 1, before, exitPort), gate(frame, after, entryPort)])
    .filter(({ frame }) => frame >= 0 && frame < frames)
    .sort((a, b) => a.frame - b.frame)
  return { graph, gates, path: new Int32Array(frames), ...(gates.length > 0 ? pinnedPruning : pruning) }
}

/** Reads the result of the native search. */
export function alignmentOf(
  { words, graph, copies, copyOf, places }: TranscriptGraph,
  { path, gates }: { path: Int32Array; gates: readonly Gate[] },
  score: number,
): Alignment | Skipped {
  if (!Number.isFinite(score)) {
    return gates.length > 0
      ? skipped({
          kind: 'pinsNotMet',
          frames: gates.filter((_, at) => at % 2 === 1).map(({ frame }) => frame),
        })
      : skipped({ kind: 'noAlignment', words: words.length, frames: path.length })
  }
  const phones: AlignedPhone[] = []
  for (let start = 0, end = 1; start < path.length; end++) {
    if (end < path.length && copyOf[path[end]] === copyOf[path[start]]) continue
    const { node, unit } = copies[copyOf[path[start]]]
    phones.push({ word: places[node].word, phone: places[node].phone, unit: unit.name, start, end })
    start = end
  }
  return { status: 'aligned', score, words, classes: path.map((state) => graph.classOf[state]), phones }
}

/** The utterances are shared among the threads. */
export function align(requests: readonly AlignmentRequest[], threads: number): (Alignment | Skipped)[] {
  const utterances = requests.map(({ transcript, scores, unknownSpeech, pins }) => {
    const maxActive =
      usualPruning.maxActive + (unknownSpeech ? loosePathsPerWord * transcript.words.length : 0)
    return {
      ...searchOf(transcript, scores.rows, { ...usualPruning, maxActive }, pins),
      scores,
      unknownSpeech,
    }
  })
  const totals = alignmentAddon().bestPaths({ utterances, threads })
  return requests.map(({ transcript }, index) => alignmentOf(transcript, utterances[index], totals[index]))
}

/** A state alignment as CNTK reads it: a phone's first segment names its unit, and a word's its word. */
export function mlfSegmentsOf(
  { phones, classes, words }: Alignment,
  classNames: readonly string[],
): MlfSegment[] {
  return phones.flatMap((phone, index) => {
    const segments: MlfSegment[] = []
    const beginsWord = phone.word < 0 || phones[index - 1]?.word !== phone.word
    const marks = { unit: phone.unit, word: beginsWord ? (words[phone.word] ?? pauseWord) : undefined }
    for (let start = phone.start, end = start + 1; start < phone.end; end++) {
      if (end < phone.end && classes[end] === classes[start]) continue
      segments.push({ start, end, name: classNames[classes[start]], ...(start === phone.start && marks) })
      start = end
    }
    return segments
  })
}

/** Frames [start, end). */
export interface LabelledSpan {
  readonly text: string
  readonly start: number
  readonly end: number
}

/** The phones of words, without pauses. `blank` is CTC's, under which a word ends soon after its last label. */
export function spokenPhones(
  { phones, classes }: Alignment,
  clock: FrameClock,
  blank?: number,
): AlignedPhone[] {
  return phones.flatMap((phone, index) => {
    if (phone.word < 0) return []
    if (blank === undefined || phones[index + 1]?.word === phone.word) return phone
    let { end } = phone
    while (end > phone.start + 1 && classes[end - 1] === blank) end--
    return { ...phone, end: wordEndAfter({ start: phone.start, end }, phone.end, clock) }
  })
}

/** The spoken words and their phones, as `spokenPhones` places them. */
export function tiersOf(
  alignment: Alignment,
  clock: FrameClock,
  blank?: number,
): Record<'words' | 'phones', LabelledSpan[]> {
  const tiers: Record<'words' | 'phones', LabelledSpan[]> = { words: [], phones: [] }
  for (const { word, phone, start, end } of spokenPhones(alignment, clock, blank)) {
    tiers.phones.push({ text: phone, start, end })
    tiers.words[word] = { text: alignment.words[word], start: tiers.words[word]?.start ?? start, end }
  }
  return tiers
}
