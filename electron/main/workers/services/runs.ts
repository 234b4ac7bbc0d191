import { LRUCache } from 'lru-cache'
import { ranked } from '../../../engine/diagnosis/suspects/ranking.ts'
import { recordFindings } from '../../../engine/diagnosis/suspects/record-findings.ts'
import { writeFileAtomically } from '../../../engine/formats/io/write.ts'
import { readRecords } from '../../../engine/runs/logs.ts'
import { csvOf } from '../../../engine/runs/records-csv.ts'
import { RunFollower, listingOf } from '../../../engine/runs/view/run-follower.ts'
import { isUserError } from '../../../engine/schema/errors.ts'
import type { UtteranceRecord } from '../../../engine/schema/run/run.ts'
import type { Ranking } from '../../../engine/schema/view/suspects.ts'
import type { RunCursor, RunListing, RunUpdate } from '../../../engine/schema/view/view.ts'

export { readWordErrors } from '../../../engine/diagnosis/word-errors.ts'

const followers = new LRUCache<string, RunFollower>({
  max: 3,
  memoMethod: (folder) => new RunFollower(folder),
})
const followerOf = (folder: string): RunFollower => followers.memo(folder)

export function update(folder: string, cursor: RunCursor | undefined): RunUpdate {
  return followerOf(folder).updateSince(cursor)
}

export function record(folder: string, row: number): UtteranceRecord {
  return followerOf(folder).recordAt(row)
}

/** By the records alone. */
export function suspects(folder: string): Ranking {
  return { utterances: ranked(recordFindings(followerOf(folder).read())) }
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
