import v8 from 'node:v8'
import { hostMirror } from '../backend/host-mirror.ts'
import { mpiCalls } from '../backend/mpi.ts'
import type { Group } from './group.ts'

/**
 * Does `work` as one of the ranks that `mpirun` started. If it throws, MPI is left unfinished on purpose: `mpirun` then
 * ends the other ranks, which would otherwise wait for this one for ever.
 */
export async function withMpiGroup<Result>(work: (group: Group) => Promise<Result>): Promise<Result> {
  const mpi = mpiCalls()
  const onHost = hostMirror()
  const result = await work({
    ...mpi.mpiStart(),
    allReduce(tensor) {
      const values = tensor.read(onHost(tensor))
      mpi.mpiAllReduce(values)
      tensor.write(values)
    },
    allGather: <Value>(value: Value) =>
      mpi.mpiAllGather(v8.serialize(value)).map((bytes) => v8.deserialize(bytes) as Value),
  })
  mpi.mpiFinish()
  return result
}
