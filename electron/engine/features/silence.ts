// Digital silence: the zeros with which editors, noise gates and synthesisers pad speech. Its log spectrum lies far
// below any room's, so it would drag every mean down and look like nothing that a model has heard.
import { randomFrom } from '../backend/random.ts'
import type { FloatMatrix } from '../formats/matrix.ts'
import type { Audio } from '../formats/speech/audio.ts'
import { framesPerSecond } from '../schema/job/features.ts'

/** Rounding and dither stay under this level, on the 16-bit scale. */
export const silentLevel = 2
/** In a very quiet recording, silence must also be 50 dB under the loudest frame. */
const leastContrast = 300
/** The quietest frames of sound, this share of them, stand for the room. */
const backgroundShare = 0.02
/** Speech makes the loud frames at least 6 dB louder than the quiet ones; steady noise does not. */
const speechContrast = 2

/** A rough level will do, and reading every sample would take a fifth as long as the filter bank. */
const sampleStride = 3

/** The standard deviation of the samples around the middle of each of the first `frames` frames. */
export function frameLevels({ samples, sampleRate }: Audio, frames: number): Float32Array {
  const shift = sampleRate / framesPerSecond
  const count = Math.ceil(shift / sampleStride)
  const levels = new Float32Array(frames)
  for (let frame = 0; frame < frames; frame++) {
    const first = Math.floor((frame + 0.75) * shift)
    let sum = 0
    let squares = 0
    for (let at = first; at < first + shift; at += sampleStride) {
      sum += samples[at]
      squares += samples[at] * samples[at]
    }
    levels[frame] = Math.sqrt(Math.max(0, squares / count - (sum / count) ** 2))
  }
  return levels
}

export function loudestOf(levels: Float32Array): number {
  return levels.reduce((loudest, level) => Math.max(loudest, level), 0)
}

/** The frames that are not digital silence, rising. */
export function soundingFrames(levels: Float32Array): Int32Array {
  const floor = Math.min(silentLevel, loudestOf(levels) / leastContrast)
  const frames = new Int32Array(levels.length)
  let count = 0
  for (let frame = 0; frame < levels.length; frame++) if (levels[frame] > floor) frames[count++] = frame
  return frames.subarray(0, count)
}

/** Replaces each frame that is not among `sounding` with one of the quietest that are, in place. */
export function fillSilence(
  { rows, cols, data }: FloatMatrix,
  levels: Float32Array,
  sounding: Int32Array,
): void {
  if (sounding.length === rows || sounding.length === 0) return
  const quietest = sounding.toSorted((a, b) => levels[a] - levels[b])
  const random = randomFrom(sounding.length)
  for (let frame = 0, next = 0; frame < rows; frame++) {
    if (sounding[next] === frame) next++
    else {
      const source = quietest[random(Math.ceil(backgroundShare * sounding.length))]
      data.copyWithin(frame * cols, source * cols, (source + 1) * cols)
    }
  }
}

/** Whether the sound is no more than a steady noise. */
export function isSteady(levels: Float32Array): boolean {
  const sorted = levels.toSorted()
  return sorted[Math.floor(0.98 * sorted.length)] < speechContrast * sorted[Math.floor(0.1 * sorted.length)]
}
