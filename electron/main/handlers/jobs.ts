import { loadJob } from '../../engine/jobs/load-job.ts'
import type { Job } from '../../engine/schema/job/job.ts'
import { pickFileToSave } from '../dialogs.ts'
import type { HandlersOf } from '../ipc.ts'
import { describeForm, jobOfDraft, openDraft, reviewDraft, saveDraft } from '../drafts/job-drafts.ts'
import type { JobHost } from '../jobs/job-host.ts'
import type { RunLibrary } from '../run-library.ts'
import { inOwnThread } from '../workers/client.ts'
import { Errand } from '../workers/gauge.ts'

export function jobHandlers(jobs: JobHost, library: RunLibrary): HandlersOf<'job'> {
  const start = (job: Job): Promise<string> =>
    library.withNewFolder(job.name, (folder) => jobs.start(folder, job))
  const checks = new Errand()
  return {
    'job/form': describeForm,
    'job/review': reviewDraft,
    'job/check': (job) =>
      inOwnThread('jobs', (worker) => worker.call('check', jobOfDraft(job), checks.next())),
    'job/check-progress': () => checks.progress,
    'job/stop-check': () => checks.stop(),
    'job/open': ({ file }) => openDraft(file),
    async 'job/save'(job) {
      const { name } = job.draft
      const file = await pickFileToSave(typeof name === 'string' ? name : 'job', 'yaml', job.file?.path)
      return file === undefined ? undefined : saveDraft(job, file)
    },
    'job/start': (job) => start(jobOfDraft(job)),
    'job/start-demo': () => start(loadJob('demo')),
  }
}
