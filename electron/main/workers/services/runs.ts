import { leastSuspectScore, rankUtterances } from '../../../engine/diagnosis/suspects/ranking.ts'
import { writeFileAtomically } from '../../../engine/formats/io/write.ts'
import { readRecords } from '../../../engine/runs/logs.ts'
import { csvOf } from '../../../engine/runs/records-csv.ts'
import { RecentlyUsed } from '../../../engine/runs/view/recently-used.ts'
import { RunFollower, listingOf } from '../../../engine/runs/view/run-follower.ts'
import { isUserError } from '../../../engine/schema/errors.ts'
import type { UtteranceRecord } from '../../../engine/schema/run/run.ts'
import type { RunCursor, RunListing, RunUpdate, Suspect } from '../../../engine/schema/view/view.ts'

const followers = new RecentlyUsed<RunFollower>(3)
const followerOf = (folder: string): RunFollower => followers.get(folder, () => new RunFollower(folder))

export function update(folder: string, cursor: RunCursor | undefined): RunUpdate {
  return followerOf(folder).updateSince(cursor)
}

export function record(folder: string, row: number): UtteranceRecord {
  return followerOf(folder).recordAt(row)
}

const reheard = new RecentlyUsed<Promise<Suspect[]>>(3)

/** With `rehear`, the corpus is also recognised anew, which takes seconds. */
export async function suspects(folder: string, rehear: boolean): Promise<Suspect[]> {
  const reading = followerOf(folder).read()
  const ranked = rehear
    ? await reheard.getAwaited(`${reading.id} ${reading.status.step}`, async () => {
        // Loaded late, since following a run needs no model.
        const { findSuspects } = await import('../../../engine/diagnosis/suspects/find.ts')
        return findSuspects(reading, { device: 'cpu', threads: 1 })
      })
    : rankUtterances(reading)
  return ranked.filter(({ score }) => score >= leastSuspectScore)
}

export function exportRecords(folder: string, file: string): void {
  writeFileAtomically(file, csvOf(readRecords(folder), false))
}

/** Those of `folders` that hold a readable run, newest first. */
export function listings(folders: readonly string[]): RunListing[] {
  const listed = (folder: string): RunListing[] => {
    try {
      return [listingOf(folder)]
    } catch (error) {
      if (isUserError(error)) return []
      throw error
    }
  }
  return folders.flatMap(listed).sort((a, b) => b.createdAt.localeCompare(a.createdAt))
}
