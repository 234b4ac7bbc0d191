// The script of job-thread.ts's worker.
import { parentPort, workerData } from 'node:worker_threads'
import { isUserError, messageOf } from '../schema/errors.ts'
import { JobControl } from '../training/control.ts'
import type { JobThreadData, JobThreadMessage } from './job-thread.ts'
import { runJob } from './run-job.ts'

const { request, control } = workerData as JobThreadData
const post = (message: JobThreadMessage): void => parentPort?.postMessage(message)

try {
  const summary = await runJob(request, {
    control: new JobControl(control),
    onStatus: (status) => post({ kind: 'status', status }),
  })
  post({ kind: 'done', summary })
} catch (error) {
  post({
    kind: 'failed',
    message: messageOf(error),
    stack: isUserError(error) ? undefined : (error as Error).stack,
  })
}
