export { type Corpus, openCorpus } from '../corpus/corpus.ts'
export type {
  CorpusNeeds,
  CorpusOptions,
  CorpusRequest,
  CtcTarget,
  CtcTokens,
  FeatureStatistics,
  HmmData,
  InputStream,
  LabelStream,
  NamedSegment,
  SkippedUtterance,
  Supervision,
  Utterance,
  UtteranceInfo,
} from '../corpus/corpus-types.ts'
export {
  frameCount,
  type Layout,
  layoutOfFrames,
  layoutOfOne,
  rowCount,
  rowSpanOf,
  type SequenceSpan,
} from '../backend/layout.ts'
export type {
  Epoch,
  EpochRequest,
  Minibatch,
  MinibatchLabels,
  MinibatchReader,
  MinibatchUtterance,
  ReaderOptions,
} from './minibatch.ts'
export type { SkipCause } from '../schema/skip-cause.ts'
export type { UtteranceId } from '../schema/utterance-id.ts'
export { minibatchOf } from './whole-minibatch.ts'
export { openReader } from './open-reader.ts'
export { heapMemory, type MemoryProvider, pinnedMemory } from './packers/buffers.ts'
export { FramePacker, type FramePackerConfig } from './packers/frame-packer.ts'
export { enumerateList, type ListedSequence } from './packers/list-enumerator.ts'
export type { PackedMinibatch, PackedStream, PackerConfig } from './packers/packer.ts'
export { SequencePacker, type SequencePackerConfig } from './packers/sequence-packer.ts'
export type {
  DenseSequence,
  SampleRefs,
  SequenceData,
  SequenceEnumerator,
  SequenceRef,
  SparseSamples,
  SparseSequence,
  StreamDescription,
} from './packers/streams.ts'
export { TruncatedPacker, type TruncatedPackerConfig } from './packers/truncated-packer.ts'
export { heldOutRequest } from '../corpus/requests.ts'
