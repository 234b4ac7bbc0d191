import { findSuspects } from '../../../engine/diagnosis/suspects/find.ts'
import { RunFollower } from '../../../engine/runs/view/run-follower.ts'
import type { Ranking } from '../../../engine/schema/view/suspects.ts'

/** What `latticework suspects RUN` gives. It takes one thread, since nobody has asked for it yet. */
export async function ofRun(folder: string): Promise<Ranking> {
  return { utterances: await findSuspects(new RunFollower(folder).read(), { device: 'cpu', threads: 1 }) }
}
