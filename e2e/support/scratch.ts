import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { afterAll } from 'vitest'

/** Call at the top of a test file. Gives a maker of empty folders, which are removed after the file's tests. */
export function scratchFolders() {
  const made = []
  afterAll(() => made.forEach((folder) => fs.rmSync(folder, { recursive: true, force: true })))
  return () => {
    made.push(fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-')))
    return made.at(-1)
  }
}
