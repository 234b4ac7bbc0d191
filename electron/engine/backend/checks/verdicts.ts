// What the checks of each GPU found, kept in the user's cache folder. Losing it costs one more check.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { z } from 'zod'
import { writeFileAtomically } from '../../formats/io/write.ts'
import { addonFile, type Gpu } from '../addon.ts'
import { packageVersion } from '../../formats/io/installation.ts'

const Verdict = z.object({ version: z.literal(1), gpu: z.string(), failedKernels: z.array(z.string()) })

function cacheFolder(): string {
  const { XDG_CACHE_HOME, LOCALAPPDATA } = process.env
  return path.join(XDG_CACHE_HOME || LOCALAPPDATA || path.join(os.homedir(), '.cache'), 'latticework')
}

/** One file for each GPU model, driver, build and choice of cuBLAS, so that machines can share a home folder. */
function verdictFile({ name, computeCapability, driver }: Gpu): string {
  const { size, mtimeMs } = fs.statSync(addonFile())
  const { LATTICEWORK_CUBLAS, LATTICEWORK_TF32 } = process.env
  const facts = [
    name,
    computeCapability,
    driver,
    packageVersion(),
    size,
    mtimeMs,
    LATTICEWORK_CUBLAS,
    LATTICEWORK_TF32,
  ]
  const key = createHash('sha256').update(JSON.stringify(facts)).digest('hex').slice(0, 16)
  return path.join(cacheFolder(), 'gpu-checks', `${key}.json`)
}

/** The kernels that failed; undefined if this GPU has not been checked. */
export function recallVerdict(gpu: Gpu): string[] | undefined {
  try {
    return Verdict.parse(JSON.parse(fs.readFileSync(verdictFile(gpu), 'utf8'))).failedKernels
  } catch {
    return undefined
  }
}

export function storeVerdict(gpu: Gpu, failedKernels: string[]): void {
  const verdict: z.infer<typeof Verdict> = { version: 1, gpu: gpu.name, failedKernels }
  try {
    writeFileAtomically(verdictFile(gpu), JSON.stringify(verdict))
  } catch {
    // With a read-only home folder, the check simply runs every time.
  }
}
