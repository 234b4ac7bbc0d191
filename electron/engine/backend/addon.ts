import fs from 'node:fs'
import { createRequire } from 'node:module'
import { InputError } from '../schema/errors.ts'
import { installedFile } from './installation.ts'
import type { Kernels } from './kernels.ts'
import type { HostArray, Tensor } from './tensor.ts'

export interface NativeDevice extends Kernels {
  describe(): string
  /** Returns a handle to uninitialised memory. */
  allocate(bytes: number): number
  release(handle: number): void
  /** From pinned memory the copy may still be running on return; it ends before any later call that returns data. */
  upload(from: HostArray, to: Tensor): void
  download(from: Tensor, to: HostArray): void
  pin(memory: Uint8Array): void
  unpin(memory: Uint8Array): void
  synchronize(): void
  close(): void
}

/** What the addon exports. Host-only kernels declare their own part and pass it to `loadAddon`. */
export interface Addon {
  readonly Device: new (kind: string, threads: number) => NativeDevice
  /** The instruction sets that this processor can run, best first. */
  instructionSets(): string[]
}

let loaded: unknown

export function loadAddon<Exports = Addon>(): Exports {
  if (loaded === undefined) {
    const file = installedFile('dist/native/latticework.node')
    if (!fs.existsSync(file))
      throw new InputError('the kernels are not built. Run "npm run build".', { file })
    loaded = createRequire(import.meta.url)(file)
  }
  return loaded as Exports
}
