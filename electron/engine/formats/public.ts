export { type Alignment, readAlignments } from './alignments.ts'
export { type NgramModel, type NgramTable, readArpa } from './arpa.ts'
export {
  type HmmFiles,
  type HmmSet,
  type HmmTopology,
  type HmmUnit,
  readHmmSet,
  writeHmmSet,
} from './cntk/hmm-set.ts'
export { readSymlist, type Symlist } from './cntk/lattice-archive.ts'
export { writeLatticeArchive } from './cntk/lattice-writer.ts'
export { readStatistics, writeStatistics } from './cntk/statistics.ts'
export { type CtmUtterance, type CtmWord, readCtm, writeCtm } from './ctm.ts'
export { detectFormat, type FileFormat } from './detect.ts'
export { type HtkWriteOptions, readHtkFeatures, writeHtkFeatures } from './htk/features.ts'
export {
  frameClasses,
  mlfEntries,
  type MlfEntry,
  type MlfOptions,
  type MlfSegment,
  type MlfTranscript,
  readMlf,
  writeMlf,
} from './htk/mlf.ts'
export { readSlf, writeSlf } from './htk/slf.ts'
export { inspectFile, type Inspection } from './inspect.ts'
export type { Interval } from './intervals.ts'
export { type IntVector, kaldiIntVectors } from './kaldi/int-vectors.ts'
export { type KaldiLattice, type KaldiLatticeEntry, openKaldiLattices } from './kaldi/lattice.ts'
export { readTransitionModel, type TransitionModel } from './kaldi/transition-model.ts'
export { type LabelList, readLabelList } from './label-list.ts'
export { type LatticeEntry, openWordLattices } from './lattice-files.ts'
export type { FloatMatrix, Matrix, Span } from './matrix.ts'
export { loadMatrix, type MatrixEntry, type MatrixFile, openMatrices } from './matrix-files.ts'
export { kaldiArchiveWriter, matrixFolderWriter, type MatrixWriter } from './matrix-writer.ts'
export { type NpyArray, readNpy, readNpyMatrix, writeNpy, writeNpyMatrix } from './npy.ts'
export { readSafetensors, type Safetensors, type StoredTensor, writeSafetensors } from './safetensors.ts'
export { readTextGrid, type TextGrid, type Tier, writeTextGrid } from './textgrid.ts'
export { readTranscripts, type Transcript } from './transcripts.ts'
export type { WordLattice } from './word-lattice.ts'
