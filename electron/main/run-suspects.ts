import { LRUCache } from 'lru-cache'
import { readStatus } from '../engine/runs/run-folder.ts'
import type { Ranking } from '../engine/schema/view/suspects.ts'
import { WorkerClient } from './workers/client.ts'

/** Nobody reads further, and a ranking is sent anew after every epoch. Those that stand out are all sent. */
const mostListed = 2000

function shortened(ranking: Ranking): Ranking {
  return {
    ...ranking,
    utterances: ranking.utterances.filter(({ standsOut }, rank) => standsOut || rank < mostListed),
  }
}

/** Ranks runs for the window. Listening to a corpus may take minutes, so only the newest such request goes on. */
export class RunSuspects {
  private readonly ranker = new WorkerClient('runs')
  private listener?: WorkerClient<'suspects'>
  /** By the run's folder, session and step. */
  private readonly heard = new LRUCache<string, Ranking, string>({
    max: 8,
    fetchMethod: async (_moment, _stale, { context: folder }) => {
      void this.listener?.close()
      const listener = (this.listener = new WorkerClient('suspects'))
      return shortened(await listener.call('ofRun', folder).finally(() => void listener.close()))
    },
  })

  async byRecords(folder: string): Promise<Ranking> {
    return shortened(await this.ranker.call('suspects', folder))
  }

  byListening(folder: string): Promise<Ranking> {
    const { session, step } = readStatus(folder)
    return this.heard.forceFetch(JSON.stringify([folder, session, step]), { context: folder })
  }
}
