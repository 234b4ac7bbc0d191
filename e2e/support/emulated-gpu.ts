import fs from 'node:fs'
import path from 'node:path'
import { projectRoot } from './cli.ts'

const addon = path.join(projectRoot, 'native/build/Release/latticework-emulated.node')

export const canEmulateGpu = process.platform === 'linux' && process.arch === 'x64'

/** Under these variables, the device "cuda" is the CUDA back end on the emulator. */
export const emulatedGpu = { LATTICEWORK_ADDON: addon, LATTICEWORK_CUBLAS: 'off' }

export function requireEmulatedGpu() {
  if (!fs.existsSync(addon)) throw new Error(`${addon} is missing. "npm test" builds it.`)
}
