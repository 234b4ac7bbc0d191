export type { Acceptor } from '../backend/acceptor-kernels.ts'
export type { BeamCost } from '../backend/beam-kernels.ts'
export type { Hmm } from '../corpus/lattices/hmm.ts'
export { readAcceptor } from '../formats/openfst/text.ts'
export { decodePath, type Outcome } from '../schema/outcome.ts'
export {
  type BeamExpansion,
  type BeamResult,
  crossEntropyOverBeam,
  type ExpansionLayout,
} from './beam/expansions.ts'
export type { CtcOptions } from './ctc/operation.ts'
export {
  type CriterionNode,
  crossEntropyOverBeamLoss,
  ctcLoss,
  ctcTargetOfFrameLabels,
  hmmBeamLoss,
  type HmmBeamOptions,
  latticeLoss,
  type LatticeOptions,
  latticeTarget,
  lfMmiLoss,
  readHmm,
  scoreCtc,
  scoreHmmBeam,
  scoreLattice,
  scoreLfMmi,
} from './library.ts'
export { corpusRequestOf } from './stage-criterion.ts'
export type { UtteranceScore } from './score-alone.ts'
export type { CriterionInput, CriterionReport } from './sequence-criterion.ts'
