import { type Precision, precisions } from '../../schema/device.ts'
import { messageOf } from '../../schema/errors.ts'
import { loadAddon, type NativeDevice } from '../addon.ts'
import { Tensor } from '../tensor.ts'
import { layerProbes } from './layer-probes.ts'
import { sequenceProbes } from './sequence-probes.ts'
import { type Probe, Workbench } from './workbench.ts'

/** The largest allowed difference, relative to 1 + |expected|. */
const tolerances: Readonly<Record<Precision, number>> = { float32: 1e-4, float64: 1e-10 }

export interface KernelCheck {
  readonly kernel: string
  readonly precision: Precision
  readonly passed: boolean
  /** The largest, relative to 1 + |expected|; null if a value was not a number. */
  readonly difference: number | null
}

export interface BackendCheck {
  readonly backend: string
  readonly description: string
  readonly passed: boolean
  readonly checks: readonly KernelCheck[]
  /** Why the checks could not be finished. */
  readonly error?: string
}

function valuesOf(probe: Probe, device: NativeDevice, precision: Precision): number[] {
  const outputs = probe.run(new Workbench(device, precision))
  return outputs.flatMap((output) => Array.from(output instanceof Tensor ? output.read() : output))
}

/** NaN if either side holds one. */
export function largestDifference(actual: readonly number[], expected: readonly number[]): number {
  if (actual.length !== expected.length) return NaN
  return expected.reduce(
    (largest, value, index) => Math.max(largest, Math.abs(actual[index] - value) / (1 + Math.abs(value))),
    0,
  )
}

/** Runs every kernel of a back end ("cuda", or an instruction set) beside the portable CPU code in float64. */
export function checkBackend(backend: string, threads = 2): BackendCheck {
  const { Device } = loadAddon()
  const reference = new Device('portable', 1)
  const checks: KernelCheck[] = []
  let device: NativeDevice | undefined
  let description = backend
  try {
    device = new Device(backend, threads)
    description = device.describe()
    for (const probe of [...layerProbes, ...sequenceProbes]) {
      const expected = probe.answer ?? valuesOf(probe, reference, 'float64')
      for (const precision of precisions) {
        const difference = largestDifference(valuesOf(probe, device, precision), expected)
        const passed = difference <= tolerances[precision]
        checks.push({
          kernel: probe.kernel,
          precision,
          passed,
          difference: Number.isFinite(difference) ? difference : null,
        })
      }
    }
    return { backend, description, passed: checks.every((check) => check.passed), checks }
  } catch (error) {
    return { backend, description, passed: false, checks, error: messageOf(error) }
  } finally {
    device?.close()
    reference.close()
  }
}

export function failedKernels({ checks }: BackendCheck): string[] {
  return [...new Set(checks.filter((check) => !check.passed).map((check) => check.kernel))]
}
