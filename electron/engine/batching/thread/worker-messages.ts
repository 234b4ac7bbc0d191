// What passes between a reader and its worker thread.
import type { CorpusIndex } from '../../corpus/index/corpus-index.ts'
import type { EpochRequest } from '../minibatch.ts'
import type { SentMinibatch } from './transit.ts'

export interface WorkerSetup {
  readonly index: CorpusIndex
}

/** `turn` numbers the calls of `startEpoch`, so that what is left of an abandoned epoch can be told apart. */
export type ToWorker =
  | { readonly kind: 'start'; readonly turn: number; readonly request: EpochRequest }
  /** So many more minibatches have been taken, and as many may be made. */
  | { readonly kind: 'taken'; readonly count: number }

export type FromWorker =
  | { readonly kind: 'started'; readonly turn: number; readonly frames: number }
  | { readonly kind: 'minibatch'; readonly turn: number; readonly minibatch: SentMinibatch }
  | { readonly kind: 'ended'; readonly turn: number }
  /** Structured cloning would lose an error's name and code. */
  | {
      readonly kind: 'failed'
      readonly turn: number
      readonly error: Pick<Error, 'name' | 'message' | 'stack'>
    }
  | { readonly kind: 'allocated'; readonly id: number; readonly buffer: SharedArrayBuffer }
  | { readonly kind: 'retired'; readonly id: number }

/** The consumer holds the minibatch in use and the one before, whose upload may still be running. */
export const minibatchesHeld = 2
