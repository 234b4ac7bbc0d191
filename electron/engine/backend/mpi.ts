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

/** This process's place among those that `mpirun` started, in all and on this machine; undefined if it is alone. */
export function mpiLaunch(): { rank: number; localRanks: number } | undefined {
  const numberOf = (name: string): number => Number(process.env[`OMPI_COMM_WORLD_${name}`])
  return numberOf('SIZE') > 1 ? { rank: numberOf('RANK'), localRanks: numberOf('LOCAL_SIZE') } : undefined
}
