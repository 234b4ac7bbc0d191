// The record of the files that we wrote for the user. It lies in the cache, a list for each folder, so that outputs
// have no litter beside them. Losing it is safe: replacing those files then needs --force.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { cacheFolder } from './cache.ts'

/** Editing a file changes this. */
const lineOf = (file: string, { size, mtimeNs }: fs.BigIntStats): string =>
  `${size} ${mtimeNs} ${encodeURIComponent(path.basename(file))}`

function listFor(file: string): string {
  const folder = fs.realpathSync(path.dirname(file))
  return path.join(cacheFolder('outputs'), createHash('sha256').update(folder).digest('hex').slice(0, 32))
}

export class Ledger {
  private readonly lists = new Map<string, Set<string>>()

  holds(file: string, status: fs.BigIntStats): boolean {
    const list = listFor(file)
    const lines =
      this.lists.get(list) ?? new Set(fs.existsSync(list) ? fs.readFileSync(list, 'utf8').split('\n') : [])
    this.lists.set(list, lines)
    return lines.has(lineOf(file, status))
  }

  add(file: string, status: fs.BigIntStats): void {
    try {
      fs.mkdirSync(cacheFolder('outputs'), { recursive: true })
      fs.appendFileSync(listFor(file), `${lineOf(file, status)}\n`)
    } catch {
      // A home folder that is full or read-only must not fail an output that was written.
    }
  }
}
