export { compareErrorRates, countErrors, errorRate } from './error-rate.ts'
export type { ErrorCounts, ErrorRate, ErrorRateDifference } from '../schema/job/search.ts'
