// Archives of features, kept between commands: a folder for each signature. A run holds its own link to an archive, or
// its own copy, so the cache may be cleared at any time.
import fs from 'node:fs'
import path from 'node:path'
import { cacheFolder } from '../../formats/io/cache.ts'
import { archiveNames } from './archive.ts'
import { linkOrCopy } from '../../formats/io/link.ts'

const mostBytes = (): number => 1e9 * Number(process.env.LATTICEWORK_CACHE_GB ?? 20)
const mostEntries = 500
/** Another command may still be reading an entry that was used this recently. */
const sparedMs = 3600_000

export function cacheEntry(signature: string): string {
  return path.join(cacheFolder('features'), signature)
}

/** Makes a folder under another name, so that nobody sees it half made. If someone else was quicker, theirs stays. */
export async function makeWhole(
  folder: string,
  fill: (draft: string) => void | Promise<void>,
): Promise<void> {
  fs.mkdirSync(path.dirname(folder), { recursive: true })
  const draft = fs.mkdtempSync(`${folder}-draft-`)
  try {
    await fill(draft)
    if (!fs.existsSync(folder)) fs.renameSync(draft, folder)
  } finally {
    fs.rmSync(draft, { recursive: true, force: true })
  }
}

export function shareArchive(from: string, to: string): void {
  for (const name of archiveNames) linkOrCopy(path.join(from, name), path.join(to, name))
}

/** Keeps a run's archive for later commands, if it fits. */
export async function offerToCache(folder: string, signature: string): Promise<void> {
  if (fs.statSync(path.join(folder, archiveNames[0])).size > mostBytes()) return
  await makeWhole(cacheEntry(signature), (draft) => shareArchive(folder, draft))
  noteUse(signature)
}

/** Marks an entry as just used, and removes the least recently used of the others until the cache is within its bound. */
export function noteUse(signature: string): void {
  const now = new Date()
  fs.utimesSync(cacheEntry(signature), now, now)
  const entries = fs.readdirSync(cacheFolder('features')).map((name) => {
    const folder = cacheEntry(name)
    const [own, archive] = [folder, path.join(folder, archiveNames[0])].map((file) =>
      fs.statSync(file, { throwIfNoEntry: false }),
    )
    return { folder, bytes: archive?.size ?? 0, usedMs: Math.max(own?.mtimeMs ?? 0, archive?.mtimeMs ?? 0) }
  })
  let bytes = 0
  for (const [newer, entry] of entries.sort((a, b) => b.usedMs - a.usedMs).entries()) {
    bytes += entry.bytes
    if ((bytes > mostBytes() || newer >= mostEntries) && now.getTime() - entry.usedMs > sparedMs)
      fs.rmSync(entry.folder, { recursive: true, force: true })
  }
}
