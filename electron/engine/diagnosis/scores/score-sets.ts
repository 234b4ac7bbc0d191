// Scores from any toolkit, with the targets or lattices that a criterion needs.
import { quoted } from '../../formats/io/text.ts'
import { keyMatcher } from '../../formats/keys.ts'
import { loadMatrix, type MatrixEntry, openMatrices } from '../../formats/matrix-files.ts'
import { readTranscripts } from '../../formats/transcripts.ts'
import { type Corpus, surveyCorpus } from '../../corpus/corpus.ts'
import { readPriors } from '../../corpus/statistics/corpus-statistics.ts'
import { openTokenizer, type Tokenizer } from '../../corpus/labels/ctc-targets.ts'
import { flooredShares } from '../../corpus/statistics/moments.ts'
import type { CorpusConfig } from '../../schema/job/corpus.ts'
import type { CriterionConfig } from '../../schema/job/criterion.ts'
import { InputError } from '../../schema/errors.ts'
import { skipped } from '../../schema/outcome.ts'
import { ReaderConfig } from '../../schema/job/reader.ts'
import type { StoredScores } from '../../schema/run/stored-scores.ts'
import { type Material, materialOf } from '../utterance-material.ts'
import type { SkipCause } from '../../schema/skip-cause.ts'

export interface ScoreSet {
  /** In the order of the scores' file, whether they can be scored or not. */
  readonly utterances: readonly { readonly key: string; readonly frames: number }[]
  readonly classNames: readonly string[]
  readonly blank?: number
  /** CTC's label priors, as probabilities. */
  readonly priors?: Float64Array
  /** For lattice criteria: has the HMMs and the lattices. */
  readonly corpus?: Corpus
  load(key: string): Material
}

type Targets = Pick<ScoreSet, 'classNames' | 'blank'> & {
  targetOf(key: string): Pick<Material, 'supervision' | 'words'>
}

const reader = ReaderConfig.parse({})

function givenTarget(
  entries: readonly MatrixEntry[],
  { labels = [], starts }: StoredScores,
  file: string,
  blank = entries[0].dim - 1,
): Targets {
  if (entries.length > 1)
    throw new InputError(
      `holds ${entries.length} utterances, but --labels is one target. Use --text and --tokens.`,
      { file },
    )
  const target = { labels: Int32Array.from(labels), starts: starts && Int32Array.from(starts) }
  const classNames = Array.from({ length: entries[0].dim }, (_, id) =>
    id === blank ? '<blank>' : String(id),
  )
  return { classNames, blank, targetOf: () => ({ supervision: { target }, words: [] }) }
}

function transcribedTargets(
  entries: readonly MatrixEntry[],
  corpus: CorpusConfig,
  file: string,
  askedBlank?: number,
): Targets {
  const transcripts = readTranscripts(file)
  const find = keyMatcher(transcripts.map(({ key }) => key))
  if (entries.every(({ key }) => find(key) === undefined)) {
    const theirs = transcripts.length > 0 ? quoted(transcripts[0].key) : 'none'
    throw new InputError(
      `0 of ${entries.length} matched: the scores have keys such as ${quoted(entries[0].key)}, and this file ${theirs}. Give both the same keys.`,
      { file },
    )
  }
  const vocabulary = [...new Set(transcripts.flatMap(({ words }) => words))]
  const tokenizerWith = (blank?: number): Tokenizer =>
    openTokenizer({ corpus, reader, needs: 'ctc-transcripts', blank }, vocabulary)
  const classes = entries[0].dim
  let tokenizer = tokenizerWith(askedBlank)
  // A list with a name for every class leaves no room to add a blank, so its last is the blank.
  if (askedBlank === undefined && tokenizer.stream.count === classes + 1)
    tokenizer = tokenizerWith(classes - 1)
  const { count, classNames, ctc } = tokenizer.stream
  if (count !== classes) {
    throw new InputError(
      `gives ${count} classes, with the blank, but the scores have ${classes}. List one token for each class, in order.`,
      { file: corpus.tokens ?? file },
    )
  }
  return {
    classNames,
    blank: ctc?.blank,
    targetOf(key) {
      const index = find(key)
      if (index === undefined) return { supervision: skipped({ kind: 'noTranscript' }), words: [] }
      const { words } = transcripts[index]
      const target = tokenizer.targetOf(words)
      return { supervision: 'reason' in target ? target : { target }, words }
    },
  }
}

/** `corpus.features` names the scores. They may hold -infinity, so CTC's do not go through the corpus reader. */
export function openScoreSet(
  corpus: CorpusConfig,
  criterion: CriterionConfig,
  stored: StoredScores,
): ScoreSet {
  const file = corpus.features ?? ''
  const { entries, unreadable } = openMatrices(file)
  if (entries.length === 0)
    throw new InputError(
      unreadable.at(0)?.reason ?? `${file}: holds no scores. Name a matrix, a list or an archive.`,
    )
  const utterances = [...entries, ...unreadable.map((entry) => ({ ...entry, frames: 0 }))].sort(
    (a, b) => a.index - b.index,
  )
  if (criterion.kind !== 'ctc') {
    const opened = surveyCorpus({ corpus, reader, needs: 'lattices' }).corpus
    return {
      utterances,
      classNames: opened.labelStreams[0].classNames,
      corpus: opened,
      load: (key) => materialOf(opened, key),
    }
  }

  const targets = corpus.transcripts
    ? transcribedTargets(entries, corpus, corpus.transcripts, criterion.blank)
    : givenTarget(entries, stored, file, criterion.blank)
  const byKey = new Map(entries.map((entry) => [entry.key, entry]))
  const load = (key: string): Material => {
    const entry = byKey.get(key)
    const refuse = (cause: SkipCause): Material => ({ supervision: skipped(cause), words: [] })
    if (!entry) {
      const detail = unreadable.find((each) => each.key === key)?.reason
      return refuse(
        detail ? { kind: 'unreadableStream', stream: 'scores', detail } : { kind: 'notAmongScores' },
      )
    }
    if (entry.frames === 0) return refuse({ kind: 'noFrames' })
    if (entry.dim !== entries[0].dim)
      return refuse({ kind: 'classesDiffer', classes: entry.dim, first: entries[0].dim })
    return { matrix: loadMatrix(entry), ...targets.targetOf(key) }
  }
  const priors = corpus.priors
    ? flooredShares(readPriors(corpus.priors, entries[0].dim), reader.priorFloor)
    : undefined
  return { utterances, classNames: targets.classNames, blank: targets.blank, priors, load }
}
