// All that the renderer knows of the rest of the program.
export * from '../engine/schema/view/columns.ts'
export type { CorpusCheck } from '../engine/schema/job/corpus.ts'
export * from '../engine/schema/run/corrections.ts'
export {
  type CriterionConfig,
  criterionFacts,
  factsOf,
  usesLattices,
} from '../engine/schema/job/criterion.ts'
export { messageOf } from '../engine/schema/errors.ts'
export * from '../engine/schema/frame-clock.ts'
export * from '../engine/schema/view/annotation.ts'
export * from '../engine/schema/view/sound.ts'
export * from '../engine/schema/view/tracks.ts'
export * from '../engine/schema/view/inspection.ts'
export type { Job } from '../engine/schema/job/job.ts'
export { nearestName, takesRecordings } from '../engine/schema/job/problems.ts'
export * from '../engine/schema/quantities.ts'
export type { EpochRecord } from '../engine/schema/run/run.ts'
export * from '../engine/schema/view/suspects.ts'
export * from '../engine/schema/view/view.ts'
export * from '../engine/schema/view/word-errors.ts'
export * from './bridge.ts'
export * from './commands.ts'
export * from './job-form.ts'
export * from './requests.ts'
