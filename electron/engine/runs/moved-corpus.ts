// moved.json: where the folders that a run reads have gone since. The run's other files keep the paths that it was given.
import fs from 'node:fs'
import path from 'node:path'
import { z } from 'zod'
import { writeFileAtomically } from '../formats/io/write.ts'
import { InputError } from '../schema/errors.ts'
import type { CorpusConfig } from '../schema/job/corpus.ts'

const Moves = z.array(z.object({ from: z.string(), to: z.string() }))
type Moves = z.output<typeof Moves>

const movesFile = (folder: string): string => path.join(folder, 'moved.json')

function readMoves(folder: string): Moves {
  const file = movesFile(folder)
  if (!fs.existsSync(file)) return []
  try {
    return Moves.parse(JSON.parse(fs.readFileSync(file, 'utf8')))
  } catch {
    throw new InputError('this part of the run is damaged. Delete it, and find the corpus again.', { file })
  }
}

/** Gives the place that a path of the run's has now. One that still exists, or is found nowhere, stays. */
export function locatorOf(folder: string): (stored: string) => string {
  const moves = readMoves(folder)
  return (stored) => {
    if (moves.length === 0 || !path.isAbsolute(stored) || fs.existsSync(stored)) return stored
    const places = moves.flatMap(({ from, to }) => {
      const inside = path.relative(from, stored)
      return inside.split(path.sep)[0] === '..' || path.isAbsolute(inside) ? [] : path.join(to, inside)
    })
    return places.findLast((place) => fs.existsSync(place)) ?? stored
  }
}

export function withCorpusFound<Holder extends { readonly corpus: CorpusConfig }>(
  folder: string,
  holder: Holder,
): Holder {
  if (!fs.existsSync(movesFile(folder))) return holder
  const locate = locatorOf(folder)
  const located = (_key: string, value: unknown): unknown =>
    typeof value === 'string' ? locate(value) : value
  return { ...holder, corpus: JSON.parse(JSON.stringify(holder.corpus), located) as CorpusConfig }
}

/** Remembers that `missing` is now somewhere under `chosen`, and that whatever lay beside it has moved with it. */
export function recordMove(folder: string, missing: string, chosen: string): void {
  const parts = missing.split(path.sep)
  const found = parts
    .map((_, at) => path.join(chosen, ...parts.slice(at)))
    .find((place) => fs.existsSync(place))
  // A missing folder may have been renamed, and then the user has chosen the folder itself.
  const isFolderItself = path.extname(missing) === ''
  if (!found && !isFolderItself) {
    throw new InputError(
      `has no ${path.basename(missing)}. Choose the folder that holds it, or one above that.`,
      { file: chosen },
    )
  }
  let [from, to] = [missing, found ?? chosen]
  while (path.basename(from) === path.basename(to) && from !== path.dirname(from))
    [from, to] = [path.dirname(from), path.dirname(to)]
  writeFileAtomically(movesFile(folder), `${JSON.stringify([...readMoves(folder), { from, to }], null, 2)}\n`)
}
