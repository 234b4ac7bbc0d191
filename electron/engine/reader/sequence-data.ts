import type { SegmentLattice } from '../backend/sequence-kernels.ts'
import { readHmmSet } from '../formats/cntk/hmm-set.ts'
import { keyMatcher } from '../formats/keys.ts'
import { openWordLattices } from '../formats/lattice-files.ts'
import type { CorpusConfig } from '../schema/corpus.ts'
import { InputError } from '../schema/errors.ts'
import { cntkHmm, compileWordLattice } from './lattices/cntk-family.ts'
import type { CntkHmm, Hmm } from './lattices/hmm.ts'

export interface LatticeSource {
  readonly hmm: Hmm
  has(key: string): boolean
  load(key: string): SegmentLattice
}

export function openHmm({ states, tying, transitions }: CorpusConfig): CntkHmm | null {
  return states && tying && transitions ? cntkHmm(readHmmSet({ states, tying, transitions })) : null
}

export function openLatticeSource(corpus: CorpusConfig): LatticeSource {
  const hmm = openHmm(corpus)
  if (!hmm || !corpus.lattices) throw new InputError('Set corpus.lattices, states, tying and transitions.')
  const entries = openWordLattices(corpus.lattices, corpus.latticePrefix)
  const find = keyMatcher(entries.map(({ key }) => key))
  return {
    hmm,
    has: (key) => find(key) !== undefined,
    load(key) {
      const entry = entries[find(key) ?? -1]
      return compileWordLattice(entry.load(), hmm, entry).lattice
    },
  }
}
