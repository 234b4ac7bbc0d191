// A corpus's HMMs and denominator lattices, of either family.
import path from 'node:path'
import type { SegmentLattice } from '../../backend/sequence-kernels.ts'
import { readHmmSet } from '../../formats/cntk/hmm-set.ts'
import { quoted } from '../../formats/io/text.ts'
import { openKaldiLattices } from '../../formats/kaldi/lattice.ts'
import { readTransitionModel } from '../../formats/kaldi/transition-model.ts'
import { keyMatcher } from '../../formats/keys.ts'
import { openWordLattices } from '../../formats/lattice-files.ts'
import type { CorpusConfig } from '../../schema/job/corpus.ts'
import { InputError } from '../../schema/errors.ts'
import { cntkHmm, compileWordLattice } from './cntk-family.ts'
import type { Hmm } from './hmm.ts'
import { compileKaldiLattice, kaldiHmm, labelsOfKaldiLattice } from './kaldi-family.ts'
import type { LabelledLattice } from './segment-lattice.ts'
import { isFile } from '../../formats/io/paths.ts'
import { readLabelList } from '../../formats/label-list.ts'

export interface LatticeSource {
  readonly hmm: Hmm
  readonly keys: readonly string[]
  has(key: string): boolean
  /** Throws an `InputError` for a lattice that is missing, damaged or empty. */
  load(key: string): SegmentLattice
  loadLabelled(key: string): LabelledLattice
}

type HmmSource = Pick<CorpusConfig, 'kaldiModel' | 'kaldiPhones' | 'states' | 'tying' | 'transitions'> & {
  readonly silencePhones?: readonly number[]
}

/** A Kaldi symbol table: the one that is given, or else the first of its usual name beside one of `neighbours`. */
function symbolsOf(
  given: string | undefined,
  name: string,
  neighbours: readonly string[],
): readonly string[] {
  const file = given ?? neighbours.map((other) => path.join(path.dirname(other), name)).find(isFile)
  return file === undefined ? [] : readLabelList(file).names
}

/** By id; empty if no table is found. */
export function kaldiPhoneNames(model: string, given: string | undefined): readonly string[] {
  return symbolsOf(given, 'phones.txt', [model])
}

/** Null if the corpus names no HMMs. */
export function openHmm({
  kaldiModel,
  kaldiPhones,
  silencePhones,
  states,
  tying,
  transitions,
}: HmmSource): Hmm | null {
  if (kaldiModel)
    return kaldiHmm(readTransitionModel(kaldiModel), silencePhones, kaldiPhoneNames(kaldiModel, kaldiPhones))
  return states && tying && transitions ? cntkHmm(readHmmSet({ states, tying, transitions })) : null
}

export function requireHmm(corpus: HmmSource): Hmm {
  const hmm = openHmm(corpus)
  if (hmm) return hmm
  throw new InputError(
    'This criterion needs HMMs. Give corpus.states, corpus.tying and corpus.transitions, or corpus.kaldiModel.',
  )
}

export function openLatticeSource(corpus: CorpusConfig): LatticeSource {
  const file = corpus.lattices
  if (!file) throw new InputError('This criterion needs denominator lattices. Give corpus.lattices.')
  const hmm = requireHmm(corpus)
  const { kaldiWords, kaldiModel } = corpus
  const words = kaldiModel ? symbolsOf(kaldiWords, 'words.txt', [file, kaldiModel]) : []
  const entries =
    hmm.convention === 'kaldi'
      ? openKaldiLattices(file).map((entry) => ({
          key: entry.key,
          load: () => compileKaldiLattice(entry.load(), hmm, entry),
          loadLabelled() {
            const kaldi = entry.load()
            return { lattice: compileKaldiLattice(kaldi, hmm, entry), ...labelsOfKaldiLattice(kaldi, words) }
          },
        }))
      : openWordLattices(file, corpus.latticePrefix).map((entry) => ({
          key: entry.key,
          load: () => compileWordLattice(entry.load(), hmm, entry).lattice,
          loadLabelled: () => compileWordLattice(entry.load(), hmm, entry),
        }))
  const keys = entries.map(({ key }) => key)
  const find = keyMatcher(keys)
  const entryOf = (key: string): (typeof entries)[number] => {
    const index = find(key)
    if (index === undefined) throw new InputError(`there is no lattice for ${quoted(key)}.`, { file })
    return entries[index]
  }
  return {
    hmm,
    keys,
    has: (key) => find(key) !== undefined,
    load: (key) => entryOf(key).load(),
    loadLabelled: (key) => entryOf(key).loadLabelled(),
  }
}
