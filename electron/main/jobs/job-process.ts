// The script of a job's own process. The first message is the job, and the later ones steer it.
import { type JobThreadMessage, runJobInThread } from '../../engine/jobs/job-thread.ts'
import type { JobRequest } from '../../engine/jobs/run-job.ts'
import { failureOf } from '../../engine/runs/failure.ts'
import { JobControl } from '../../engine/runs/session/control.ts'
import type { JobCommand } from './job-runners.ts'

const control = new JobControl()
const post = (message: JobThreadMessage): Promise<unknown> =>
  new Promise((sent) => process.send?.(message, sent))

async function run(request: JobRequest): Promise<void> {
  try {
    const summary = await runJobInThread(request, {
      control,
      onStatus: (status) => void post({ kind: 'status', status }),
    })
    await post({ kind: 'done', summary })
  } catch (error) {
    await post({ kind: 'failed', failure: failureOf(error) })
  }
  process.exit()
}

process.on('message', (message: JobRequest | JobCommand) =>
  typeof message === 'string' ? control[message]() : void run(message),
)
// If the app dies, or the terminal that started it ends, the job still stops at a checkpoint.
for (const ending of ['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP']) process.on(ending, () => control.stop())
