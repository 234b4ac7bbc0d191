import path from 'node:path'
import { app, BrowserWindow } from 'electron'
import { annotationHandlers } from './handlers/annotations.ts'
import { appHandlers } from './handlers/app.ts'
import { cleaningHandlers } from './handlers/cleaning.ts'
import { jobHandlers } from './handlers/jobs.ts'
import { runHandlers } from './handlers/runs.ts'
import { utteranceHandlers } from './handlers/utterances.ts'
import { answerRequests } from './ipc.ts'
import { JobHost } from './jobs/job-host.ts'
import { installMenu } from './menu.ts'
import { ModuleTrust } from './module-trust.ts'
import { registerPageScheme, servePage } from './page.ts'
import { guardQuitting } from './quitting.ts'
import { RunLibrary } from './run-library.ts'
import { Settings } from './settings.ts'
import { openWindow } from './window.ts'
import { WorkerClient } from './workers/client.ts'
import { scoreHandlers } from './handlers/scores.ts'

// The app works offline; these stop Chromium from fetching things of its own.
app.commandLine.appendSwitch('disable-background-networking')
app.commandLine.appendSwitch('disable-component-update')
registerPageScheme()

// Not awaited at the top level: Electron becomes ready only once this module has finished loading.
void app.whenReady().then(() => {
  const settings = new Settings(app.getPath('userData'))
  const library = new RunLibrary(settings)
  const trust = new ModuleTrust()
  const jobs = new JobHost(trust)
  // Separate threads, so that the live plot never waits for a model.
  const runs = new WorkerClient('runs')
  const utterances = new WorkerClient('utterances')

  servePage()
  answerRequests({
    ...appHandlers(settings),
    ...jobHandlers(jobs, library),
    ...scoreHandlers(library),
    ...cleaningHandlers(trust),
    ...runHandlers(jobs, library, runs),
    ...utteranceHandlers(runs, utterances, trust),
    ...annotationHandlers(path.join(settings.folder, 'annotations'), utterances),
  })
  installMenu()
  guardQuitting(jobs)
  openWindow(settings).webContents.once('did-finish-load', () => {
    for (const worker of [runs, utterances]) worker.start()
  })

  app.on('activate', () => {
    if (BrowserWindow.getAllWindows().length === 0) openWindow(settings)
  })
  app.on('window-all-closed', () => {
    if (process.platform !== 'darwin') app.quit()
  })
})
