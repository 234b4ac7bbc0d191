// What a stretch of scores says before any transcript is looked at.
import type { FloatMatrix } from '../../../formats/matrix.ts'
import { greedyPath } from '../../ctc-paths.ts'

/** The sounds that a model's classes stand for: an HMM's phones, or CTC's tokens. */
export interface Sounds {
  readonly ofClass: Int32Array
  /** Silence, or the blank. */
  readonly pause: number
}

/** In nats a frame: how far unknown speech scores behind the best class, for a model that is sure of its sounds. */
const unknownSpeechLag = 2.7
/** The less sure a model is, the further the right words lag too. This many times its mean surprise is added. */
const lagPerSurprise = 1.5
/** The mean share that a frame's likeliest sound must have. */
const leastSureness = 0.3
/** A class this far behind the best adds nothing to a sum. */
const negligible = 12

export class FrameFit {
  /** The score of unknown speech at each frame. It passes through pauses as well as silence does. */
  readonly unknownSpeech: Float32Array
  /** The model is too unsure of every sound, silence included, to be believed against a transcript. */
  readonly isGuessing: boolean
  private readonly bestSounds: Int32Array
  private readonly soundCount: number
  /** [frames, sounds]: each sound's share of a frame's likelihood. */
  private readonly shares: Float32Array

  constructor(
    scores: FloatMatrix,
    private readonly sounds: Sounds,
  ) {
    const { rows, cols, data } = scores
    const { ofClass, pause } = sounds
    const soundCount = (this.soundCount = 1 + ofClass.reduce((most, sound) => Math.max(most, sound)))
    const shares = (this.shares = new Float32Array(rows * soundCount))
    const best = greedyPath(scores)
    this.bestSounds = best.map((id) => ofClass[id])
    let [surprise, spoken, sureness] = [0, 0, 0]
    for (let frame = 0; frame < rows; frame++) {
      const [first, most] = [frame * soundCount, data[frame * cols + best[frame]]]
      let total = 0
      for (let id = 0; id < cols; id++) {
        const lag = most - data[frame * cols + id]
        if (lag > negligible) continue
        const likelihood = Math.exp(-lag)
        shares[first + ofClass[id]] += likelihood
        total += likelihood
      }
      for (let at = first; at < first + soundCount; at++) shares[at] /= total
      const bestShare = this.shareOf(this.bestSounds[frame], frame)
      sureness += bestShare / rows
      if (!this.isSpeech(frame)) continue
      surprise -= Math.log(bestShare)
      spoken++
    }
    this.isGuessing = sureness < leastSureness
    const lag = unknownSpeechLag + (lagPerSurprise * surprise) / Math.max(1, spoken)
    const pauseClasses = [...ofClass.keys()].filter((id) => ofClass[id] === pause)
    this.unknownSpeech = new Float32Array(rows).map((_, frame) =>
      pauseClasses.reduce(
        (most, id) => Math.max(most, data[frame * cols + id]),
        data[frame * cols + best[frame]] - lag,
      ),
    )
  }

  isSpeech(frame: number): boolean {
    return this.bestSounds[frame] !== this.sounds.pause
  }

  shareOf(sound: number, frame: number): number {
    return this.shares[frame * this.soundCount + sound]
  }
}
