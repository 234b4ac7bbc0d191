import v8 from 'node:v8'
import { mpiCalls } from '../backend/mpi.ts'
import { type FloatArray, hostArrayTypes } from '../backend/tensor.ts'
import type { Group } from './group.ts'

/**
 * Does `work` as one of the ranks that `mpirun` started. If it throws, MPI is left unfinished on purpose: `mpirun` then
 * ends the other ranks, which would otherwise wait for this one for ever.
 */
export async function withMpiGroup<Result>(work: (group: Group) => Promise<Result>): Promise<Result> {
  const mpi = mpiCalls()
  let onHost: FloatArray = new Float32Array(0)
  const result = await work({
    ...mpi.mpiStart(),
    allReduce(tensor) {
      // A job has one precision, so the size alone says whether the array still fits.
      if (onHost.length !== tensor.size)
        onHost = new hostArrayTypes[tensor.dataType === 'float64' ? 'float64' : 'float32'](tensor.size)
      mpi.mpiAllReduce(tensor.read(onHost))
      tensor.write(onHost)
    },
    allGather: <Value>(value: Value) =>
      mpi.mpiAllGather(v8.serialize(value)).map((bytes) => v8.deserialize(bytes) as Value),
  })
  mpi.mpiFinish()
  return result
}
