// A word that was not spoken is squeezed into an alignment, and one that is missing stretches its neighbours.
import { centreAndSpread } from './robust.ts'

export interface DurationFinding {
  /** How far the oddest stretch of labels is from their usual durations, in standard deviations. */
  readonly deviations: number
  /** Its length over its usual length. */
  readonly ratio: number
  /** Where it starts, as a share of the utterance. */
  readonly at: number
}

interface Label {
  readonly value: number
  readonly at: number
  readonly logFrames: number
}

/** About a short word. One label alone varies too much to judge. */
const stretchLabels = 3
const leastExamples = 10
const leastLogSpread = 0.25

/** A label lasts until the next begins. The last has no such end, and is left out. */
function labelsOf(path: readonly number[], blank: number): Label[] {
  const onsets: { value: number; frame: number }[] = []
  let frames = 0
  for (let run = 0; run < path.length; frames += path[run + 1], run += 2) {
    if (path[run] !== blank) onsets.push({ value: path[run], frame: frames })
  }
  return onsets.slice(0, -1).map(({ value, frame }, index) => ({
    value,
    at: frame / frames,
    logFrames: Math.log(onsets[index + 1].frame - frame),
  }))
}

/** A finding for each key, from its run-length CTC alignment. */
export function durationFindings(
  paths: ReadonlyMap<number, readonly number[]>,
  blank: number,
): Map<number, DurationFinding> {
  const utterances = Array.from(paths, ([key, path]) => ({ key, labels: labelsOf(path, blank) }))
  const examples: number[][] = []
  for (const { labels } of utterances)
    for (const { value, logFrames } of labels) (examples[value] ??= []).push(logFrames)
  const usual = examples.map((values) =>
    values.length < leastExamples ? undefined : centreAndSpread(values, leastLogSpread),
  )

  const findings = new Map<number, DurationFinding>()
  for (const { key, labels } of utterances) {
    for (let first = 0; first + stretchLabels <= labels.length; first++) {
      let [sum, frames, usualFrames] = [0, 0, 0]
      for (const { value, logFrames } of labels.slice(first, first + stretchLabels)) {
        const { centre, spread } = usual[value] ?? { centre: logFrames, spread: 1 }
        sum += (logFrames - centre) / spread
        frames += Math.exp(logFrames)
        usualFrames += Math.exp(centre)
      }
      const deviations = Math.abs(sum) / Math.sqrt(stretchLabels)
      if (deviations > (findings.get(key)?.deviations ?? 0))
        findings.set(key, { deviations, ratio: frames / usualFrames, at: labels[first].at })
    }
  }
  return findings
}
