import { loadAddon } from './addon.ts'
import type { FloatArray } from './tensor.ts'

/** Every rank must make the same calls in the same order, each from one thread. */
export interface MpiCalls {
  /** Loads Open MPI and joins the other ranks. */
  mpiStart(): { rank: number; ranks: number }
  /** Sums in place. */
  mpiAllReduce(values: FloatArray): void
  mpiAllGather(bytes: Uint8Array): Buffer[]
  mpiFinish(): void
}

export function mpiCalls(): MpiCalls {
  return loadAddon<MpiCalls>()
}

export interface MpiLaunch {
  readonly rank: number
  readonly ranks: number
  /** On this machine. */
  readonly localRanks: number
}

/** Where a launcher puts the rank, the count and the local count: Open MPI's, then MPICH's and Intel's. */
const launchers = [
  ['OMPI_COMM_WORLD_RANK', 'OMPI_COMM_WORLD_SIZE', 'OMPI_COMM_WORLD_LOCAL_SIZE'],
  ['PMI_RANK', 'PMI_SIZE', 'MPI_LOCALNRANKS'],
]

/** This process's place among those that `mpirun` started; undefined if it is alone. */
export function mpiLaunch(): MpiLaunch | undefined {
  return launchers
    .map((names) => names.map((name) => Number(process.env[name])))
    .map(([rank, ranks, localRanks]) => ({ rank, ranks, localRanks: localRanks || 1 }))
    .find(({ ranks }) => ranks > 1)
}
