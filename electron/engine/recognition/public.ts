export {
  type CtcDecoder,
  type CtcDecoderOptions,
  type CtcSearchOptions,
  openCtcDecoder,
} from './decoding/ctc-decoder.ts'
export type { Hypothesis } from './decoding/decoder.ts'
export { alignWords, compareErrorRates, countErrors, errorRate } from './error-rate.ts'
export type {
  ErrorCounts,
  ErrorRate,
  ErrorRateDifference,
  UtteranceErrors,
  WordPair,
} from '../schema/job/search.ts'
