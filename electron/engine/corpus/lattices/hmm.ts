import type { SenoneGraph } from '../../backend/beam-kernels.ts'
import type { HmmData } from '../corpus-types.ts'

interface HmmOfEitherFamily extends HmmData {
  readonly senoneNames: readonly string[]
  /** For display. */
  readonly phoneOfSenone: readonly string[]
  senoneGraph(): SenoneGraph
}

export interface CntkHmm extends HmmOfEitherFamily {
  readonly convention: 'cntk'
  /** By every name of a unit, aliases included. */
  readonly unitIds: ReadonlyMap<string, number>
}

/** Kaldi's lattices fix the state of every frame, so a unit here is one pdf of one phone, with no transition cost. */
export interface KaldiHmm extends HmmOfEitherFamily {
  readonly convention: 'kaldi'
  /** By transition-id; element 0 is unused. */
  readonly unitOfTransition: Int32Array
}

export type Hmm = CntkHmm | KaldiHmm
