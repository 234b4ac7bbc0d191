import { messageOf } from '../../schema/errors.ts'
import { type Gpu, loadAddon, type NativeDevice } from '../addon.ts'
import { type BackendCheck, checkBackend, failedKernels } from './backend-check.ts'
import { recallVerdict, storeVerdict } from './verdicts.ts'

export interface DeviceChosen {
  readonly kind: 'cpu' | 'cuda'
  readonly notes: readonly string[]
}

/** Checks the GPU now. A check that could not be finished is not remembered: the GPU may only have been full. */
export function checkGpu(gpu: Gpu): BackendCheck {
  const check = checkBackend('cuda')
  if (check.error === undefined) storeVerdict(gpu, failedKernels(check))
  return check
}

const leastFreeBytes = 256 << 20

const fallBack = (reason: string): DeviceChosen => ({ kind: 'cpu', notes: [`Using the CPU. ${reason}`] })

/** A card that once passed may since have been filled, or taken in exclusive mode, by another process. */
function takeIfFree(gpu: Gpu): DeviceChosen {
  let device: NativeDevice | undefined
  try {
    device = new (loadAddon().Device)('cuda', 1)
    device.allocate(leastFreeBytes)
    return { kind: 'cuda', notes: [] }
  } catch (error) {
    return fallBack(`${gpu.name} is busy. ${messageOf(error)}`)
  } finally {
    device?.close()
  }
}

/** What `auto` means here. `fresh` is a check that has just been made. */
export function chooseDevice(fresh?: BackendCheck): DeviceChosen {
  const gpu = loadAddon().findGpu()
  if (!gpu.found) return gpu.isUnusable ? fallBack(gpu.reason) : { kind: 'cpu', notes: [] }
  let failed = fresh ? undefined : recallVerdict(gpu)
  if (!failed) {
    const check = fresh ?? checkGpu(gpu)
    if (check.error !== undefined) return fallBack(`${gpu.name} could not be checked. ${check.error}`)
    failed = failedKernels(check)
  }
  if (failed.length === 0) return takeIfFree(gpu)
  const kernels = failed.length === 1 ? failed[0] : `${failed[0]} and ${failed.length - 1} more`
  return fallBack(`${gpu.name} gave wrong results in ${kernels}. Run "latticework doctor" to check it again.`)
}
