import { type FloatArray, hostArrayTypes, type Tensor } from './tensor.ts'

/** Gives host arrays the size of a tensor, growing one array instead of allocating in every step. */
export function hostMirror(): (tensor: Tensor) => FloatArray {
  let memory: FloatArray = new Float32Array(0)
  return ({ dataType, size }) => {
    const type = hostArrayTypes[dataType === 'float64' ? 'float64' : 'float32']
    if (memory.length < size || !(memory instanceof type)) memory = new type(size)
    return memory.subarray(0, size)
  }
}
