import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import { InputError } from '../schema/errors.ts'
import { installedFile } from '../formats/io/installation.ts'
import type { Kernels } from './kernels.ts'
import type { DeviceMemory } from './tensor.ts'

export interface NativeDevice extends Kernels, DeviceMemory {
  describe(): string
  pin(memory: Uint8Array): void
  unpin(memory: Uint8Array): void
  synchronize(): void
  allowBfloat16(isAllowed: boolean): boolean
  close(): void
}

export interface Gpu {
  readonly found: true
  readonly name: string
  readonly computeCapability: string
  /** The CUDA version that the driver runs. */
  readonly driver: string
  readonly memoryBytes: number
  /** Among the visible GPUs. The parallel processes of one machine take them in turn. */
  readonly ordinal: number
}

export interface NoGpu {
  readonly found: false
  readonly reason: string
  /** There is a driver or a GPU, so the user expects it to be used. */
  readonly isUnusable: boolean
}

/** What the addon exports. Host-only kernels declare their own part and pass it to `loadAddon`. */
export interface Addon {
  /** `kind` is "cpu", "cuda", or one instruction set. */
  readonly Device: new (kind: string, threads: number) => NativeDevice
  /** The instruction sets that this processor can run, best first. */
  instructionSets(): string[]
  findGpu(): Gpu | NoGpu
}

/** Tests set LATTICEWORK_ADDON to a build whose GPU is emulated. */
export function addonFile(): string {
  return path.resolve(process.env.LATTICEWORK_ADDON || installedFile('dist/native/latticework.node'))
}

let loaded: unknown

export function loadAddon<Exports = Addon>(): Exports {
  if (loaded === undefined) {
    const file = addonFile()
    if (!fs.existsSync(file))
      throw new InputError('the kernels are not built. Run "npm run build".', { file })
    try {
      loaded = createRequire(import.meta.url)(file)
    } catch (error) {
      throw new InputError(
        `the kernels do not load (${(error as Error).message.trim()}). They were probably built for another kind of ` +
          'system: install Latticework from git, or run "npm run build", to compile them for this one.',
        { file },
      )
    }
  }
  return loaded as Exports
}
