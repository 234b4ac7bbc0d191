// How the ranks on one machine share its cores and GPUs.
import os from 'node:os'

interface Place {
  readonly localRank: number
  readonly localRanks: number
}

/** Must come before CUDA is first used. A rank with no GPU of its own finds none. */
export function chooseGpuOfRank({ localRank }: Place): void {
  const visible = process.env.CUDA_VISIBLE_DEVICES?.split(',')
  process.env.CUDA_VISIBLE_DEVICES = visible ? visible[localRank % visible.length] : String(localRank)
}

export function threadsOfRank({ localRanks }: Place): number {
  return Math.max(1, Math.min(os.availableParallelism(), Math.floor(os.cpus().length / localRanks)))
}
