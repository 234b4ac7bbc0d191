// Whether a target has any path under the delay constraint, whatever the model's scores.
import { openDevice } from '../../backend/device.ts'
import type { CtcTarget } from '../../corpus/corpus-types.ts'
import { explain } from '../../schema/skip-cause.ts'
import type { PathCheck } from '../definition.ts'
import { scoreAlone } from '../score-alone.ts'
import { ctcCriterion } from './operation.ts'

/** Only repeats matter to a path, so the criterion itself is tried on flat scores over two labels and the blank. */
function meetsDelay(
  { labels, starts }: CtcTarget,
  frames: number,
  delay: number,
  subsampling: number,
): boolean {
  let turn = 0
  const alternating = labels.map((label, at) => (label === labels[at - 1] ? turn : (turn = 1 - turn)))
  const rows = Math.ceil(frames / subsampling)
  const device = openDevice({ device: 'cpu', threads: 1 })
  try {
    const scores = { rows, cols: 3, data: new Float32Array(3 * rows) }
    const { outcome } = scoreAlone(device, ctcCriterion({ delay, subsampling }), scores, {
      target: { labels: alternating, starts },
    })
    return outcome.status === 'scored'
  } finally {
    device.close()
  }
}

export function delayCheck(delay: number, subsampling: number): PathCheck {
  return ({ target, frames }) =>
    target?.starts && !meetsDelay(target, frames, delay, subsampling)
      ? explain({ kind: 'delayNotMet' })
      : undefined
}
