// Dumped CTC scores with their targets: a lone matrix's labels, or transcripts and tokens.
import { chooseUnit } from '../../corpus/labels/ctc-targets.ts'
import { listCorpus } from '../../corpus/layouts/list-corpus.ts'
import { extensionOf, isFolder } from '../../formats/io/paths.ts'
import { quoted } from '../../formats/io/text.ts'
import { keyMatcher } from '../../formats/keys.ts'
import type { Matrix } from '../../formats/matrix.ts'
import { readTokenList } from '../../formats/tokens/token-list.ts'
import { readTranscripts } from '../../formats/transcripts.ts'
import { InputError } from '../../schema/errors.ts'
import type { CorpusConfig } from '../../schema/job/corpus.ts'
import { skipped } from '../../schema/outcome.ts'
import type { StoredScores } from '../../schema/run/stored-scores.ts'
import { readLexicon } from '../../text/lexicon.ts'
import { TokenSpeller } from '../../text/token-speller.ts'
import {
  addedBlankName,
  type CtcInventory,
  inventoryOf,
  namedBlank,
  namesOfClasses,
} from '../../text/tokens.ts'
import type { Dumps } from './dumps.ts'
import { type StoredTargets, targetsOfWords } from './stored-source.ts'

/** The targets under one choice of the blank. */
export interface CtcReading {
  readonly classNames: readonly string[]
  readonly blank: number
  readonly tokens?: CtcInventory
  targetsOf(
    key: string,
    scores: Matrix | undefined,
    words?: readonly string[],
  ): StoredTargets & { typed: readonly string[] }
}

export interface CtcTargets {
  /** The blank by its name or, for bare labels, the last class. */
  readonly presumedBlank?: number
  /** Whether its name can mean nothing else. */
  readonly isBlankSure?: boolean
  /** Whether the tokens are one short of the classes. */
  readonly isBlankUnlisted: boolean
  withBlank(blank: number): CtcReading
}

function givenLabels(
  { listed, classes, file }: Dumps,
  { labels = [], starts }: Pick<StoredScores, 'labels' | 'starts'>,
): CtcTargets {
  if (listed.length > 1)
    throw new InputError(
      `holds ${listed.length} utterances, but --labels is one target. Use --text and --tokens.`,
      { file },
    )
  const target = { labels: Int32Array.from(labels), starts: starts && Int32Array.from(starts) }
  return {
    presumedBlank: classes - 1,
    isBlankUnlisted: false,
    withBlank: (blank) => ({
      classNames: Array.from({ length: classes }, (_, id) => (id === blank ? addedBlankName : String(id))),
      blank,
      targetsOf: () => ({ supervision: { target }, words: [], typed: [] }),
    }),
  }
}

/** `file` has a key and its words on each line, or is an MLF, or a corpus in any layout. */
function transcriptsIn(
  file: string,
): readonly { readonly key: string; readonly words?: readonly string[] }[] {
  const isCorpus = isFolder(file) || /\.(jsonl?|tsv|csv)(\.gz)?$/i.test(file) || extensionOf(file) === '.scp'
  return isCorpus ? listCorpus(file).utterances : readTranscripts(file)
}

function transcribed({ listed, classes }: Dumps, corpus: CorpusConfig, file: string): CtcTargets {
  const transcripts = transcriptsIn(file)
  const find = keyMatcher(transcripts.map(({ key }) => key))
  if (listed.every(({ key }) => find(key) === undefined)) {
    const theirs = transcripts.length > 0 ? quoted(transcripts[0].key) : 'none'
    throw new InputError(
      `0 of ${listed.length} matched: the scores have keys such as ${quoted(listed[0].key)}, and this file ${theirs}. Give both the same keys.`,
      { file },
    )
  }
  const list = readTokenList(corpus.tokens ?? '')
  const names = namesOfClasses(list, classes)
  const unit = chooseUnit(corpus, names, [...new Set(transcripts.flatMap(({ words }) => words ?? []))])
  const lexicon = corpus.lexicon ? readLexicon(corpus.lexicon) : undefined
  const isBlankUnlisted = names.length < classes
  return {
    presumedBlank: isBlankUnlisted ? undefined : namedBlank({ ...list, names }),
    isBlankSure: !isBlankUnlisted && namedBlank({ names }, true) !== undefined,
    isBlankUnlisted,
    withBlank(blank) {
      const tokens = inventoryOf(
        { ...list, separatorName: corpus.wordSeparator ?? list.separatorName },
        classes,
        blank,
        unit,
      )
      const speller = new TokenSpeller(tokens, lexicon, corpus.verbatim)
      return {
        classNames: tokens.classNames,
        blank,
        tokens,
        targetsOf(key, scores, corrected) {
          const typed = transcripts[find(key) ?? -1]?.words
          const words = corrected ?? typed
          const targets = words
            ? targetsOfWords(speller, words, scores)
            : { supervision: skipped({ kind: 'noTranscript' }), words: [] }
          return { ...targets, typed: typed ?? [] }
        },
      }
    },
  }
}

export function openCtcTargets(
  dumps: Dumps,
  corpus: CorpusConfig,
  stored: Pick<StoredScores, 'labels' | 'starts'>,
): CtcTargets {
  return corpus.transcripts ? transcribed(dumps, corpus, corpus.transcripts) : givenLabels(dumps, stored)
}
