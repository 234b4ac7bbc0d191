import os from 'node:os'
import v8 from 'node:v8'
import { hostMirror } from '../../backend/host-mirror.ts'
import { type MpiCalls, mpiCalls, mpiLaunch } from '../../backend/mpi.ts'
import type { Tensor } from '../../backend/tensor.ts'
import { InputError } from '../../schema/errors.ts'
import { errorOf, type Failure, failureOf } from '../failure.ts'
import { JobStopped } from './control.ts'
import type { Group } from './group.ts'

/** Every collective call begins with one of these from each rank, so a rank can drop out wherever the others are. */
type Word =
  | { readonly kind: 'value'; readonly value: unknown }
  | { readonly kind: 'stopped' }
  | { readonly kind: 'failed'; readonly failure: Failure; readonly host: string }

/** A failure outweighs a stop, and the lowest rank's stands for all. */
function endingIn(words: readonly Word[]): Error | undefined {
  for (const [rank, word] of words.entries()) {
    if (word.kind !== 'failed') continue
    const { message, stack } = word.failure
    const who = rank === 0 ? '' : `Rank ${rank}, on ${word.host}: `
    return errorOf({ message: who + message, stack: stack && who + stack, isShared: true })
  }
  return words.some(({ kind }) => kind === 'stopped') ? new JobStopped() : undefined
}

class MpiGroup implements Group {
  readonly rank: number
  readonly ranks: number
  private readonly onHost = hostMirror()
  private ending: Error | undefined

  constructor(private readonly mpi: MpiCalls) {
    const { rank, ranks } = mpi.mpiStart()
    this.rank = rank
    this.ranks = ranks
  }

  allReduce(tensor: Tensor): void {
    const values = tensor.read(this.onHost(tensor))
    this.allGather(null)
    this.mpi.mpiAllReduce(values)
    tensor.write(values)
  }

  allGather<Value>(value: Value): Value[] {
    const words = this.exchange({ kind: 'value', value })
    if (this.ending) throw this.ending
    return words.map((word) => (word as { value: Value }).value)
  }

  agreeOn(error: unknown): unknown {
    if (!this.ending) {
      this.exchange(
        error instanceof JobStopped
          ? { kind: 'stopped' }
          : { kind: 'failed', failure: failureOf(error), host: os.hostname() },
      )
    }
    const agreed = this.ending
    if (agreed instanceof JobStopped) this.ending = undefined
    return agreed
  }

  private exchange(word: Word): Word[] {
    const words = this.mpi.mpiAllGather(v8.serialize(word)).map((bytes) => v8.deserialize(bytes) as Word)
    this.ending = endingIn(words)
    return words
  }
}

/** Under another MPI's launcher, the library starts each process as a world of its own. */
function requireAllJoined({ ranks }: Group): void {
  const launched = mpiLaunch()?.ranks ?? ranks
  if (launched === ranks) return
  throw new InputError(
    `mpirun started ${launched} processes, but the MPI library sees ${ranks}, so they would train apart. ` +
      'Use the mpirun of the Open MPI whose libmpi.so.40 is on the library path.',
  )
}

/**
 * Does `work` as one of the ranks that `mpirun` started. If it throws in any, all throw the same error. A rank that dies
 * instead leaves MPI unfinished, and `mpirun` then ends the others.
 */
export async function withMpiGroup<Result>(work: (group: Group) => Promise<Result>): Promise<Result> {
  const mpi = mpiCalls()
  const group = new MpiGroup(mpi)
  let result: Result
  try {
    requireAllJoined(group)
    result = await work(group)
  } catch (error) {
    const agreed = group.agreeOn(error)
    mpi.mpiFinish()
    throw agreed
  }
  mpi.mpiFinish()
  return result
}
