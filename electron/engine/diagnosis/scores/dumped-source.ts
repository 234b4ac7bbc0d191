// Dumped scores as a source for a criterion, once their blank, their values and their frame rate are settled.
import { surveyCorpus } from '../../corpus/corpus.ts'
import { readPriors } from '../../corpus/statistics/corpus-statistics.ts'
import { flooredShares } from '../../corpus/statistics/moments.ts'
import { readAcceptor } from '../../formats/openfst/text.ts'
import { clockOf } from '../../schema/frame-clock.ts'
import type { CorpusConfig } from '../../schema/job/corpus.ts'
import type { CriterionConfig } from '../../schema/job/criterion.ts'
import { ReaderConfig } from '../../schema/job/reader.ts'
import { skipped } from '../../schema/outcome.ts'
import type { StoredScores } from '../../schema/run/stored-scores.ts'
import type { CtcReading } from './ctc-dumps.ts'
import { type Dumps, logsOf } from './dumps.ts'
import { type AudioFinder, notesOnLength } from './recordings.ts'
import type { StoredRequest, StoredSource, StoredUtterance } from './stored-source.ts'

const reader = ReaderConfig.parse({})

export interface DumpedScores {
  readonly dumps: Dumps
  readonly corpus: CorpusConfig
  readonly criterion: CriterionConfig
  /** The targets are one of these two, or else the corpus's lattices. */
  readonly ctc?: CtcReading
  readonly graphs?: StoredScores['graphs']
  readonly audioOf: AudioFinder
  readonly frameSeconds: number
  readonly warnings?: readonly string[]
}

type Classes = Pick<StoredSource, 'classNames' | 'blank' | 'tokens' | 'priors' | 'corpus'>
type Loader = (key: string, request: StoredRequest) => Omit<StoredUtterance, 'audio' | 'notes'>

function withTargets({ dumps, corpus }: DumpedScores, ctc: CtcReading): Classes & { load: Loader } {
  const { classNames, blank, tokens } = ctc
  return {
    classNames,
    blank,
    tokens,
    priors: corpus.priors
      ? flooredShares(readPriors(corpus.priors, dumps.classes), reader.priorFloor)
      : undefined,
    load(key, { words }) {
      const scores = dumps.load(key)
      if ('reason' in scores) return { ...ctc.targetsOf(key, undefined, words), supervision: scores }
      return { ...ctc.targetsOf(key, scores, words), scores }
    },
  }
}

function withGraphs(
  { dumps }: DumpedScores,
  files: NonNullable<StoredScores['graphs']>,
): Classes & { load: Loader } {
  const [numerator, denominator] = [files.numerator, files.denominator].map((file) =>
    readAcceptor(file, dumps.classes),
  )
  return {
    classNames: Array.from({ length: dumps.classes }, (_, index) => String(index)),
    load(key) {
      const scores = dumps.load(key)
      if ('reason' in scores) return { supervision: scores, words: [], typed: [] }
      return { scores, supervision: { graphs: { numerator, denominator } }, words: [], typed: [] }
    },
  }
}

function withLattices({ dumps, corpus: config }: DumpedScores): Classes & { load: Loader } {
  const { corpus } = surveyCorpus({ corpus: config, reader, needs: 'lattices' })
  return {
    classNames: corpus.labelStreams[0].classNames,
    corpus,
    load(key) {
      const index = corpus.indexOf(key)
      const loaded =
        index === undefined
          ? skipped(corpus.skipped.find((each) => each.key === key)?.cause ?? { kind: 'notInCorpus' })
          : corpus.loader.load(index)
      if ('reason' in loaded) return { supervision: loaded, words: [], typed: [] }
      const {
        features: [stored],
        words,
        segments,
      } = corpus.loader.describe(loaded)
      const scores = dumps.values === 'probabilities' ? logsOf(stored) : stored
      return { scores, supervision: corpus.loader.supervise(loaded), words, typed: words, segments }
    },
  }
}

export function openDumpedSource(dumped: DumpedScores): StoredSource {
  const { load, ...classes } = dumped.ctc
    ? withTargets(dumped, dumped.ctc)
    : dumped.graphs
      ? withGraphs(dumped, dumped.graphs)
      : withLattices(dumped)
  const { criterion, audioOf, warnings = [] } = dumped
  const clock = clockOf(dumped.frameSeconds)
  return {
    ...classes,
    criterion,
    clock,
    audioOf,
    load(key, request = {}) {
      const [utterance, audio] = [load(key, request), audioOf(key)]
      return {
        ...utterance,
        audio,
        notes: [...warnings, ...(utterance.scores ? notesOnLength(audio, utterance.scores.rows, clock) : [])],
      }
    },
    close: () => classes.corpus?.close(),
  }
}
