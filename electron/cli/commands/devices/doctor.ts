import os from 'node:os'
import { type Gpu, loadAddon, type NoGpu } from '../../../engine/backend/addon.ts'
import { type BackendCheck, checkBackend } from '../../../engine/backend/checks/backend-check.ts'
import { checkGpu, chooseDevice, type DeviceChosen } from '../../../engine/backend/checks/choice.ts'
import { openDevice } from '../../../engine/backend/device.ts'
import { packageVersion } from '../../../engine/formats/io/installation.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import { type AddCommand, addComputeCommand, type ComputeOptions } from '../../options.ts'
import { formatTable, printResult } from '../../output.ts'

interface Report {
  readonly version: string
  readonly passed: boolean
  readonly cpu: { name: string; cores: number; description: string; instructionSets: string[] }
  /** Null under `--device cpu`, which leaves the GPU alone. */
  readonly gpu: Gpu | NoGpu | null
  readonly auto: DeviceChosen | null
  readonly backends: readonly BackendCheck[]
}

function examine({ device = 'auto', threads }: ComputeOptions): Report {
  const gpu = device === 'cpu' ? null : loadAddon().findGpu()
  if (device === 'cuda' && gpu && !gpu.found) throw new InputError(gpu.reason)
  const processor = openDevice({ device: 'cpu', threads })
  const cpu = {
    name: os.cpus().at(0)?.model.trim() ?? os.arch(),
    cores: os.availableParallelism(),
    description: processor.description,
    instructionSets: loadAddon().instructionSets(),
  }
  processor.close()

  const backends =
    device === 'cuda' ? [] : cpu.instructionSets.map((name) => checkBackend(name, processor.threads))
  const gpuCheck = gpu?.found ? checkGpu(gpu) : undefined
  if (gpuCheck) backends.push(gpuCheck)
  const passed = backends.every((backend) => backend.passed)
  return { version: packageVersion(), passed, cpu, gpu, auto: gpu && chooseDevice(gpuCheck), backends }
}

function describeGpu(gpu: Gpu | NoGpu): string {
  if (!gpu.found) return `none. ${gpu.reason}`
  const memory = (gpu.memoryBytes / 2 ** 30).toFixed(0)
  return `${gpu.name}, ${memory} GiB, compute capability ${gpu.computeCapability}, driver for CUDA ${gpu.driver}`
}

const formatDifference = (difference: number | null): string => difference?.toExponential(1) ?? 'not a number'

function problemsOf({ backend, checks, error }: BackendCheck): string[] {
  const wrong = checks
    .filter((check) => !check.passed)
    .map(
      ({ kernel, precision, difference }) =>
        `${backend}: ${kernel} in ${precision} is off by ${formatDifference(difference)}`,
    )
  return error === undefined ? wrong : [...wrong, `${backend}: ${error}`]
}

function describe({ version, cpu, gpu, auto, backends }: Report): string {
  const rows = backends.map(({ description, checks, passed }) => [
    description,
    `${checks.filter((check) => check.passed).length} of ${checks.length}`,
    passed ? formatDifference(Math.max(...checks.map((check) => check.difference ?? 0))) : 'FAILED',
  ])
  return [
    `Latticework ${version}`,
    `CPU: ${cpu.name}, ${cpu.cores} cores, used as ${cpu.description}`,
    ...(gpu ? [`GPU: ${describeGpu(gpu)}`] : []),
    ...(auto ? [`The device "auto" means "${auto.kind}".`] : []),
    '',
    formatTable(['Back end', 'Checks passed', 'Largest difference'], rows),
    ...backends.flatMap(problemsOf),
  ].join('\n')
}

export const addDoctorCommand: AddCommand = (program) => {
  addComputeCommand(program, 'doctor', 'list the devices, and check every kernel on each').action(
    (options: ComputeOptions) => {
      const report = examine(options)
      printResult(options, report, describe)
      if (!report.passed) process.exitCode = 1
    },
  )
}
