import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { cacheFolder } from '../../formats/io/cache.ts'
import { unguarded } from '../../formats/io/guard.ts'
import { packJson, unpackJson } from '../../formats/io/packed-json.ts'
import { writeFileAtomically } from '../../formats/io/write.ts'
import { isUserError } from '../../schema/errors.ts'
import { type Entries, Graphones, learnGraphones } from './graphones.ts'

/** Raise it when `learnGraphones` would give another result. */
const version = 1
/** Fewer are learnt in a blink. */
const leastWordsToCache = 2000

/** Learns once for each content of a lexicon, wherever its file lies. */
export function cachedGraphones(entries: Entries): Graphones {
  if (entries.size < leastWordsToCache) return learnGraphones(entries)
  const digest = createHash('sha256')
    .update(JSON.stringify([version, ...entries]))
    .digest('hex')
  const file = path.join(cacheFolder('spelling'), digest.slice(0, 32))
  const kept = fs.existsSync(file) && unpackJson(fs.readFileSync(file), Graphones)
  if (kept) return kept
  const graphones = learnGraphones(entries)
  try {
    unguarded(() => writeFileAtomically(file, packJson(graphones)))
  } catch (error) {
    // A cache that cannot be written only costs time.
    if (!isUserError(error)) throw error
  }
  return graphones
}
