import type { CriterionConfig, CriterionKind, CriterionOfKind } from '../schema/job/criterion.ts'
import { beam } from './beam/definition.ts'
import { crossEntropy } from './cross-entropy/definition.ts'
import { ctc } from './ctc/definition.ts'
import type { CriterionDefinition } from './definition.ts'
import { lattice } from './lattice/definition.ts'
import { lfMmi } from './lf-mmi/definition.ts'

const definitions: { readonly [Kind in CriterionKind]: CriterionDefinition<CriterionOfKind<Kind>> } = {
  'cross-entropy': crossEntropy,
  ctc,
  mmi: lattice,
  'boosted-mmi': lattice,
  smbr: lattice,
  'lf-mmi': lfMmi,
  beam,
}

/** Give its methods the same `config`. */
export function definitionOf(config: CriterionConfig): CriterionDefinition {
  return definitions[config.kind]
}
