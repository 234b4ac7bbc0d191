// Forced alignment: the best path through a transcript, with optional pauses and any of each word's pronunciations.
import type { MlfSegment } from '../../formats/htk/mlf.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { type Skipped, skipped } from '../../schema/outcome.ts'
import { GraphBuilder, type Port } from '../../automata/graph-builder.ts'
import { searchAddon, type StateGraph } from '../../backend/search-kernels.ts'
import type { Speller } from '../../text/speller.ts'
import type { FrameClock } from '../../schema/frame-clock.ts'
import { wordEndAfter } from '../ctc-paths.ts'

/** The word that marks a pause in an MLF or a lattice. */
export const pauseWord = '<sil>'

/** Beyond this many frames x states (4 bytes each), the search works in blocks. */
const defaultMaxCells = 2 ** 25

/** What one unit of a transcript's graph stands for. `word` is an index into the transcript, or -1 between words. */
interface Place {
  readonly word: number
  readonly phone: string
  readonly unit: string
}

export interface TranscriptGraph {
  readonly status: 'built'
  readonly words: readonly string[]
  readonly graph: StateGraph
  readonly endLogProb: Float32Array
  readonly placeOfState: readonly Place[]
}

/** Frames [start, end). */
export interface AlignedPhone extends Place {
  readonly start: number
  readonly end: number
}

export interface Alignment {
  readonly status: 'aligned'
  /** Of the frames and transitions together. */
  readonly score: number
  readonly words: readonly string[]
  /** For each frame. */
  readonly classes: Int32Array
  /** They cover every frame, so pauses and separators are among them. */
  readonly phones: readonly AlignedPhone[]
}

export function transcriptGraph(speller: Speller, words: readonly string[]): TranscriptGraph | Skipped {
  const builder = new GraphBuilder()
  const places: Place[] = []
  const starts: Port[] = []
  const append = (
    before: readonly Port[],
    canStart: boolean,
    id: number,
    word = -1,
    phone?: string,
  ): readonly Port[] => {
    const unit = speller.units[id]
    const instance = builder.add(unit)
    places.push({ word, phone: phone ?? unit.name, unit: unit.name })
    builder.connect(before, instance)
    if (canStart) starts.push(...instance.entries)
    return instance.exits
  }

  let ends = append([], true, speller.pause)
  for (const [index, word] of words.entries()) {
    const spellings = speller.spell(word)
    if (spellings.length === 0) {
      return skipped({ kind: 'unknownWord', word })
    }
    const before =
      index > 0 && speller.separator !== undefined ? append(ends, false, speller.separator) : ends
    ends = spellings.flatMap(({ phones, units }) =>
      units.reduce(
        (exits, unit, at) => append(exits, index === 0 && at === 0, unit, index, phones[at]),
        before,
      ),
    )
    // A CTC label brings its own blanks.
    if (speller.blank === undefined) ends = [...ends, ...append(ends, false, speller.pause)]
  }
  return {
    status: 'built',
    words,
    graph: builder.build(starts),
    endLogProb: builder.byState(ends),
    placeOfState: builder.instanceOf.map((instance) => places[instance]),
  }
}

export function reasonIn(result: TranscriptGraph | Skipped): string | undefined {
  return result.status === 'skipped' ? result.reason : undefined
}

function alignmentOf(
  { words, graph, placeOfState }: TranscriptGraph,
  path: Int32Array,
  score: number,
): Alignment {
  const phones: AlignedPhone[] = []
  for (let start = 0, end = 1; start < path.length; end++) {
    const place = placeOfState[path[start]]
    if (end < path.length && placeOfState[path[end]] === place) continue
    phones.push({ ...place, start, end })
    start = end
  }
  return { status: 'aligned', score, words, classes: path.map((state) => graph.classOf[state]), phones }
}

export interface AlignmentRequest {
  readonly transcript: TranscriptGraph
  /** [frames, classes] log-likelihoods. */
  readonly scores: FloatMatrix
}

/** Exact, with no beam. The utterances are shared among the threads. */
export function align(
  requests: readonly AlignmentRequest[],
  threads: number,
  maxCells = defaultMaxCells,
): (Alignment | Skipped)[] {
  const utterances = requests.map(({ transcript: { graph, endLogProb }, scores }) => ({
    graph,
    endLogProb,
    scores,
    path: new Int32Array(scores.rows),
  }))
  const totals = searchAddon().bestPaths({ utterances, maxCells, threads })
  return requests.map(({ transcript, scores }, index) =>
    Number.isFinite(totals[index])
      ? alignmentOf(transcript, utterances[index].path, totals[index])
      : skipped({ kind: 'noAlignment', words: transcript.words.length, frames: scores.rows }),
  )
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

/** The spoken words and their phones, without pauses. `blank` is CTC's. */
export function tiersOf(
  alignment: Alignment,
  clock: FrameClock,
  blank?: number,
): Record<'words' | 'phones', LabelledSpan[]> {
  const tiers: Record<'words' | 'phones', LabelledSpan[]> = { words: [], phones: [] }
  alignment.phones.forEach(({ word, phone, start, end }, index) => {
    if (word < 0) return
    const endsWord = alignment.phones[index + 1]?.word !== word
    if (endsWord && blank !== undefined) {
      const next = end
      while (alignment.classes[end - 1] === blank) end--
      end = wordEndAfter({ start, end }, next, clock)
    }
    tiers.phones.push({ text: phone, start, end })
    tiers.words[word] = { text: alignment.words[word], start: tiers.words[word]?.start ?? start, end }
  })
  return tiers
}
