import type { CriterionOfKind } from '../../schema/job/criterion.ts'
import type { CriterionDefinition } from '../definition.ts'
import { ctcInspection } from './inspection.ts'
import { ctcCriterion } from './operation.ts'
import { delayCheck } from './paths.ts'

export const ctc: CriterionDefinition<CriterionOfKind<'ctc'>> = {
  targets({ targets, blank }, { transcripts, labels, labelFiles }) {
    const hasOnlyLabels = !transcripts && (labels ?? labelFiles) !== undefined
    return { needs: `ctc-${targets ?? (hasOnlyLabels ? 'frame-labels' : 'transcripts')}`, blank }
  },
  operation: ({ delay, priorScale }, { blank, subsampling, logPriors }) =>
    ctcCriterion({ blank, delay, subsampling, logPriors: priorScale > 0 ? logPriors : undefined }),
  priorScale: ({ priorScale }) => priorScale,
  pathCheck: ({ delay }, { request }) =>
    delay === undefined ? undefined : delayCheck(delay, request.subsampling ?? 1),
  inspection: ctcInspection,
}
