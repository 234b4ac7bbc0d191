import { writeFileAtomically } from '../../engine/formats/io/write.ts'
import { loadJob, resolveJob } from '../../engine/jobs/load-job.ts'
import type { Job } from '../../engine/schema/job/job.ts'
import { CorpusChecks } from '../corpus-checks.ts'
import { saveAs } from '../dialogs.ts'
import type { HandlersOf } from '../ipc.ts'
import { describeForm, readDraft, reviewDraft, yamlOf } from '../job-drafts.ts'
import type { JobHost } from '../job-host.ts'
import type { RunLibrary } from '../run-library.ts'
import { inOwnThread } from '../workers/client.ts'

export function jobHandlers(jobs: JobHost, library: RunLibrary): HandlersOf<'job' | 'scores'> {
  const start = (job: Job): Promise<string> =>
    library.withNewFolder(job.name, (folder) => jobs.start(folder, job))
  const checks = new CorpusChecks()
  return {
    'job/form': describeForm,
    'job/review': ({ draft }) => reviewDraft(draft),
    'job/check': ({ draft }) => checks.run(resolveJob(draft)),
    'job/stop-check': () => checks.stop(),
    'job/open': ({ file }) => readDraft(file),
    'job/save': ({ draft }) =>
      saveAs(typeof draft.name === 'string' ? draft.name : 'job', 'yaml', (file) =>
        writeFileAtomically(file, yamlOf(draft)),
      ),
    'job/start': ({ draft }) => start(resolveJob(draft)),
    'job/start-demo': () => start(loadJob('demo')),
    'scores/open': (request) =>
      library.withNewFolder('scores', (folder) =>
        inOwnThread('jobs', (worker) => worker.call('openScores', request, folder)),
      ),
  }
}
