export { openAligner } from './aligner.ts'
export type {
  Aligner,
  AlignerOptions,
  CorpusAlignment,
  AlignCorpusOptions,
  Stretch,
  TimePin,
} from './aligner.ts'
export { gridOfRecording, gridOfUtterance } from './recordings.ts'
export type { AlignedRecording, AlignedUtterance, RecordingDoubt } from './recordings.ts'
export type {
  DoubtfulPlace,
  TimedPhone,
  TimedWord,
  TimedWords,
} from '../../recognition/alignment/loose/timed-words.ts'
