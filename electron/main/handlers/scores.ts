import type { HandlersOf } from '../ipc.ts'
import type { RunLibrary } from '../run-library.ts'
import { inOwnThread } from '../workers/client.ts'
import { Errand } from '../workers/gauge.ts'

/** Another toolkit's scores, or its model's, become a run in the library. */
export function scoreHandlers(library: RunLibrary): HandlersOf<'scores'> {
  const scoring = new Errand()
  return {
    'scores/open': (request) =>
      library.withNewFolder('scores', (folder) =>
        inOwnThread('scores', (worker) => worker.call('ofDumps', request, folder, scoring.next())),
      ),
    'scores/of-model': (request) =>
      library.withNewFolder('scores', (folder) =>
        inOwnThread('scores', (worker) => worker.call('ofModel', request, folder, scoring.next())),
      ),
    'scores/progress': () => scoring.progress,
    'scores/stop': () => scoring.stop(),
  }
}
