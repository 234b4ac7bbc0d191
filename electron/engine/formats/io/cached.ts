// Results that are slow to make, kept in the user's cache folder. Losing one costs only the time to make it again.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import v8 from 'node:v8'
import { cacheFolder } from './cache.ts'
import { unguarded } from './guard.ts'
import { writeFileAtomically } from './write.ts'

/** Of one kind. A large language model takes gigabytes. */
const mostEntries = 8

function removeOldest(folder: string): void {
  const entries = fs
    .readdirSync(folder)
    .map((name) => ({ name, madeMs: fs.statSync(path.join(folder, name)).mtimeMs }))
  for (const { name } of entries.sort((a, b) => b.madeMs - a.madeMs).slice(mostEntries))
    fs.rmSync(path.join(folder, name), { force: true })
}

/**
 * What `make` gave for the same `inputs` before, or gives now. `kind` names a subfolder, and changes whenever the
 * value's form does. The value may hold typed arrays, maps and plain data.
 */
export function cached<Value>(
  kind: string,
  inputs: readonly (string | Uint8Array)[],
  make: () => Value,
): Value {
  const key = inputs.reduce(
    (hash, input) => hash.update(`${input.length} `).update(input),
    createHash('sha256'),
  )
  const file = path.join(cacheFolder(kind), key.digest('hex').slice(0, 32))
  try {
    return v8.deserialize(fs.readFileSync(file)) as Value
  } catch {
    const value = make()
    try {
      unguarded(() => writeFileAtomically(file, v8.serialize(value)))
      removeOldest(path.dirname(file))
    } catch {
      // With a read-only home folder or a full disk, it is simply made every time.
    }
    return value
  }
}
