// The script of every worker thread of the app: loads one service and answers calls to it.
import { parentPort, workerData } from 'node:worker_threads'
import { isUserError, messageOf } from '../../engine/schema/errors.ts'
import type { Call, Result, Services } from './messages.ts'

const loaders = {
  runs: () => import('./services/runs.ts'),
  utterances: () => import('./services/utterances.ts'),
  jobs: () => import('./services/jobs.ts'),
} satisfies Record<keyof Services, unknown>

const service = (await loaders[workerData as keyof Services]()) as Record<string, unknown>

async function answer({ id, name, args }: Call): Promise<Result> {
  try {
    return { id, ok: true, value: await (service[name] as (...args: unknown[]) => unknown)(...args) }
  } catch (error) {
    if (!isUserError(error)) console.error(error)
    return { id, ok: false, message: messageOf(error) }
  }
}

parentPort?.on('message', (call: Call) => void answer(call).then((result) => parentPort?.postMessage(result)))
