import path from 'node:path'
import { shell } from 'electron'
import { readJob, runFile } from '../../engine/runs/run-folder.ts'
import { saveAs } from '../dialogs.ts'
import type { HandlersOf } from '../ipc.ts'
import type { JobHost } from '../jobs/job-host.ts'
import type { RunLibrary } from '../run-library.ts'
import { RunSuspects } from '../run-suspects.ts'
import { inOwnThread, type WorkerClient } from '../workers/client.ts'

export function runHandlers(
  jobs: JobHost,
  library: RunLibrary,
  runs: WorkerClient<'runs'>,
): HandlersOf<'run' | 'runs'> {
  const suspects = new RunSuspects()
  return {
    async 'runs/list'() {
      const listed = await runs.call('listings', library.folders())
      return {
        home: library.home,
        runs: listed.map((run) => ({ ...run, status: jobs.shown(run.folder, run.status) })),
      }
    },
    'runs/move-home': ({ folder }) => library.moveHome(folder),
    'runs/add'({ folder }) {
      const job = readJob(folder)
      library.remember(folder)
      return job
    },
    async 'run/update'({ folder, cursor }) {
      const wasOurs = jobs.has(folder)
      const update = await runs.call('update', folder, cursor)
      if (!cursor) library.remember(folder)
      return { ...update, status: jobs.shown(folder, update.status), isOurs: wasOurs || jobs.has(folder) }
    },
    'run/control': ({ folder, action }) => jobs[action](folder),
    'run/checkpoint': ({ folder }) => jobs.checkpoint(folder),
    'run/reveal': ({ folder }) => shell.showItemInFolder(runFile(folder, 'records')),
    'run/suspects': ({ folder, rehear }) =>
      rehear ? suspects.byListening(folder) : suspects.byRecords(folder),
    'run/word-errors': ({ folder, stage }) => runs.call('readWordErrors', folder, stage),
    'run/export': ({ folder }) =>
      saveAs(path.basename(folder), 'csv', (file) =>
        inOwnThread('runs', (worker) => worker.call('exportRecords', folder, file)),
      ),
  }
}
