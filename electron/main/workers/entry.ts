// The script of every worker thread of the app: loads one service and answers calls to it.
import { parentPort, workerData } from 'node:worker_threads'
import { createBirpc } from 'birpc'
import { isUserError } from '../../engine/schema/errors.ts'

/** A service is a module whose exported functions are called from the main thread. */
const loaders = {
  runs: () => import('./services/runs.ts'),
  utterances: () => import('./services/utterances.ts'),
  suspects: () => import('./services/suspects.ts'),
  aligner: () => import('./services/aligner.ts'),
  scores: () => import('./services/scores.ts'),
  jobs: () => import('./services/jobs.ts'),
}
export type Services = { [Name in keyof typeof loaders]: Awaited<ReturnType<(typeof loaders)[Name]>> }

createBirpc(await loaders[workerData as keyof Services](), {
  post: (message) => parentPort?.postMessage(message),
  on: (listener) => parentPort?.on('message', listener),
  onFunctionError: (error) => void (isUserError(error) || console.error(error)),
})
