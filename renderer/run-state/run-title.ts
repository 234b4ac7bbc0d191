import type { RunListing } from '../../electron/protocol/index.ts'

const partsOf = (folder: string): string[] => folder.split(/[\\/]/).filter(Boolean)

/** As much of the end of a run's folder as tells it from the others, with the job's name unless that is in it. */
export function runTitle(
  { folder, job }: Pick<RunListing, 'folder' | 'job'>,
  all: readonly { folder: string }[],
): string {
  const endOf = (path: string, parts: number): string => partsOf(path).slice(-parts).join('/')
  const isShared = (parts: number): boolean =>
    all.some((other) => other.folder !== folder && endOf(other.folder, parts) === endOf(folder, parts))
  let parts = 1
  while (parts < partsOf(folder).length && isShared(parts)) parts++
  const name = endOf(folder, parts)
  return name.includes(job.name) ? name : `${name} (${job.name})`
}
