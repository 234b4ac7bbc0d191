// Writing status.json. It is not synced: that would stall training, and a status lost with the power misleads nobody.
import fs from 'node:fs'
import { renameOver } from '../formats/io/write.ts'
import type { RunStatus } from '../schema/run/run.ts'
import { runFile } from './run-folder.ts'

/** Spaces after the JSON, which keep room on the disk for the reason of a failure. */
const spareBytes = 1024

export function writeStatus(folder: string, status: RunStatus): void {
  const file = runFile(folder, 'status')
  fs.writeFileSync(`${file}.tmp`, JSON.stringify(status) + ' '.repeat(spareBytes))
  renameOver(`${file}.tmp`, file)
}

/** Writes over the file where it lies, which a full disk still allows. Does nothing if the status does not fit. */
function overwriteStatus(folder: string, status: RunStatus): void {
  const file = runFile(folder, 'status')
  const bytes = Buffer.alloc(fs.statSync(file).size, ' ')
  const text = JSON.stringify(status)
  if (bytes.write(text) === Buffer.byteLength(text)) fs.writeFileSync(file, bytes, { flag: 'r+' })
}

/** Never throws, since the job's own error is the one to show. If nothing can be written, the run reads as interrupted. */
export function writeFailure(folder: string, last: RunStatus, error: string): RunStatus {
  const status: RunStatus = {
    ...last,
    state: 'failed',
    activity: 'Failed',
    updatedAt: new Date().toISOString(),
    framesPerSecond: undefined,
    secondsLeft: undefined,
    error,
  }
  for (const write of [writeStatus, overwriteStatus]) {
    try {
      write(folder, status)
      break
    } catch {
      continue
    }
  }
  return status
}
