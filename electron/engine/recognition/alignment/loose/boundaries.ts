// The best path puts a boundary on a whole frame, even where several would do nearly as well. Its mean over all paths
// through the same states is steadier, and is not tied to the frames.
import type { FloatMatrix } from '../../../formats/matrix.ts'

/** How many frames a boundary may move. */
const reach = 10
const width = 2 * reach + 1
/** Neighbouring frames share most of their evidence, so that each counts for only part of its score. */
const acousticScale = 0.3

/**
 * `classes` is the best path; a negative one scores `unknownSpeech`. For each frame at which its class changes, gives the
 * mean place of that change, in frames. `logPriors` were taken off the scores for the search, and are put back here: a
 * network's posteriors cross where it learnt that a boundary lies, while likelihoods let a rare class reach into a common
 * one, and above all a word into the pause beside it.
 */
export function meanBoundaries(
  classes: Int32Array,
  scores: FloatMatrix,
  unknownSpeech: Float32Array,
  logPriors?: Float64Array,
): Map<number, number> {
  const frames = classes.length
  const starts = [0, ...[...classes.keys()].filter((at) => at > 0 && classes[at] !== classes[at - 1]), frames]
  const evenLogPrior = logPriors ? -Math.log(scores.cols) : 0
  const scoreOf = (frame: number, id: number): number =>
    id < 0
      ? unknownSpeech[frame] + evenLogPrior
      : scores.data[frame * scores.cols + id] + (logPriors?.[id] ?? 0)
  /** Of giving `frame` to the run that begins at boundary `run`, against the best path's choice. */
  const odds = (run: number, frame: number): number =>
    frame < 0 || frame >= frames
      ? 0
      : Math.exp(acousticScale * (scoreOf(frame, classes[starts[run]]) - scoreOf(frame, classes[frame])))

  /** [boundaries, width]: the weight of each place of a boundary, from all the runs on one side of it. */
  function sweep(direction: 1 | -1): Float64Array {
    const weights = new Float64Array(starts.length * width)
    let from = direction > 0 ? 0 : starts.length - 1
    weights[from * width + reach] = 1
    for (let to = from + direction; to >= 0 && to < starts.length; from = to, to += direction) {
      let [carried, total] = [0, 0]
      for (
        let place = starts[from] - direction * reach;
        direction * (starts[to] - place) >= -reach;
        place += direction
      ) {
        if (Math.abs(place - starts[to]) <= reach)
          total += weights[to * width + reach + place - starts[to]] = carried
        if (Math.abs(place - starts[from]) <= reach)
          carried += weights[from * width + reach + place - starts[from]]
        carried *= odds(Math.min(from, to), direction > 0 ? place : place - 1)
      }
      for (let at = to * width; at < (to + 1) * width; at++) weights[at] /= total
    }
    return weights
  }

  const [forwards, backwards] = [sweep(1), sweep(-1)]
  return new Map(
    starts.map((start, boundary) => {
      let [total, moment] = [0, 0]
      for (let shift = -reach, at = boundary * width; shift <= reach; shift++, at++) {
        total += forwards[at] * backwards[at]
        moment += forwards[at] * backwards[at] * shift
      }
      // Scores so extreme that the sums overflow leave the boundary where it is.
      return [start, start + (moment / total || 0)]
    }),
  )
}
