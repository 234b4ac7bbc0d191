import { app, type Event } from 'electron'
import { confirm } from './dialogs.ts'
import type { JobHost } from './jobs/job-host.ts'

/** Quitting with a job running asks first, and stops the job at a checkpoint. A signal does not ask. */
export function guardQuitting(jobs: JobHost): void {
  let isLeaving = false

  async function stopAndQuit(): Promise<void> {
    await jobs.stopAll()
    app.quit()
  }

  async function askThenQuit(): Promise<void> {
    isLeaving = true
    const detail =
      'Quitting stops it and saves a checkpoint. You can resume it later from where it stopped.' +
      (jobs.queued > 0 ? ' Queued jobs stay in the list of runs, as stopped.' : '')
    if (await confirm('A job is still running.', detail, 'Stop and Quit', 'Keep Training'))
      await stopAndQuit()
    isLeaving = false
  }

  const intercept = (leave: () => Promise<void>) => (event: Event) => {
    if (!jobs.isBusy) return
    event.preventDefault()
    if (!isLeaving) void leave()
  }

  if (process.platform === 'darwin') {
    // There the app, and its jobs, outlive the window.
    app.on('before-quit', intercept(askThenQuit))
  } else {
    // The user quits by closing the window. Anything else has nobody to answer a question.
    app.on('browser-window-created', (_event, window) => {
      window.on('close', intercept(askThenQuit))
      // Windows emits no `before-quit` on logging out, and waits for as long as this is refused.
      window.on('query-session-end', (event) => {
        if (!jobs.isBusy) return
        event.preventDefault()
        void stopAndQuit()
      })
    })
    app.on('before-quit', intercept(stopAndQuit))
  }
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => void stopAndQuit())
}
