// The script of job-thread.ts's worker.
import { parentPort, workerData } from 'node:worker_threads'
import { failureOf } from '../runs/failure.ts'
import type { RunSummary } from '../runs/summary.ts'
import { JobControl } from '../runs/session/control.ts'
import { type Group, soloGroup } from '../runs/session/group.ts'
import { withMpiGroup } from '../runs/session/mpi-group.ts'
import type { JobThreadData, JobThreadMessage } from './job-thread.ts'
import { runJob } from './run-job.ts'

const { request, control, mpi } = workerData as JobThreadData
const post = (message: JobThreadMessage): void => parentPort?.postMessage(message)

const runIn = (group: Group): Promise<RunSummary> =>
  runJob(request, {
    group,
    control: new JobControl(control),
    onStatus: (status) => post({ kind: 'status', status }),
  })

try {
  post({ kind: 'done', summary: await (mpi ? withMpiGroup(runIn) : runIn(soloGroup)) })
} catch (error) {
  post({ kind: 'failed', failure: failureOf(error) })
}
