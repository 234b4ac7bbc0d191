import fs from 'node:fs'
import path from 'node:path'
import { readCheckpoint } from '../../electron/engine/runs/checkpoints.ts'
import { listCheckpoints } from '../../electron/engine/runs/run-folder.ts'

/** What a disturbed run must share with an undisturbed one, to the bit. */
export function resultOf(folder) {
  return {
    logs: ['records.jsonl', 'steps.jsonl'].map((name) => fs.readFileSync(path.join(folder, name), 'utf8')),
    weights: readCheckpoint(listCheckpoints(folder).at(-1).file).tensors,
  }
}
