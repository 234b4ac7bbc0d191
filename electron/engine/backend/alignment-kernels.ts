// Forced alignment. viterbi.h and gaussians.h in native/cpu/speech describe each field.
import type { FloatMatrix } from '../formats/matrix.ts'
import { loadAddon } from './addon.ts'

/** The class of a state that takes no frame. */
export const junctionClass = -1
/** The class of a state that stands for speech of unknown words. */
export const unknownSpeechClass = -2

export interface AlignmentGraph {
  readonly classOf: Int32Array
  readonly firstArc: Int32Array
  readonly arcTarget: Int32Array
  readonly arcLogProb: Float32Array
  readonly startLogProb: Float32Array
  readonly endLogProb: Float32Array
}

/** At `frame`, a path must be in a state that is open. */
export interface Gate {
  readonly frame: number
  readonly isOpen: Uint8Array
}

export interface Pruning {
  /** In nats behind the best path. */
  readonly beam: number
  readonly maxActive: number
}

export interface Mixtures {
  readonly dimension: number
  readonly means: Float32Array
  readonly scales: Float32Array
  readonly peaks: Float32Array
  readonly firstGaussian: Int32Array
}

interface PathRequest extends Pruning {
  readonly graph: AlignmentGraph
  /** In order of frame. */
  readonly gates: readonly Gate[]
  /** Is filled with the state of each frame. */
  readonly path: Int32Array
}

/** Each function returns the paths' scores: -Infinity where no path fits the frames. */
interface AlignmentAddon {
  bestPaths(request: {
    utterances: readonly (PathRequest & { scores: FloatMatrix; unknownSpeech?: Float32Array })[]
    threads: number
  }): Float64Array
  /** Also fills `gaussians` with the one that scored each frame of the path. */
  bestGaussianPaths(request: {
    mixtures: Mixtures
    utterances: readonly (PathRequest & { features: Float32Array; gaussians: Int32Array })[]
    threads: number
  }): Float64Array
}

export const alignmentAddon = (): AlignmentAddon => loadAddon<AlignmentAddon>()
