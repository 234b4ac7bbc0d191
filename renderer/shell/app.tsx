import { type ReactNode, useEffect } from 'react'
import { CleaningView } from '../cleaning/cleaning-view.tsx'
import { CompareView } from '../compare/compare-view.tsx'
import { HomeView } from '../home/home-view.tsx'
import { InspectDialog } from '../home/inspect-dialog.tsx'
import { AlignerView } from '../annotation/aligner-view.tsx'
import { AnnotationView } from '../annotation/annotation-view.tsx'
import { JobView } from '../job/job-view.tsx'
import { RunView } from '../run/run-view.tsx'
import { WordErrorsView } from '../word-errors/word-errors-view.tsx'
import { listenForCommands, useCommand } from '../platform/commands.ts'
import { DropTarget } from './drop-target.tsx'
import { ErrorBoundary } from './error-boundary.tsx'
import { goTo, type Screen, showDialog, useNavigation } from '../platform/navigation.ts'
import { openPaths, pickAndOpen } from './open-paths.ts'
import { request } from '../platform/requests.ts'
import './shell.css'
import { ShortcutsDialog } from './shortcuts-dialog.tsx'
import { SideBar } from './side-bar.tsx'
import { followTheme } from '../platform/theme.ts'
import { attempt } from '../platform/toasts.ts'
import { Toasts } from './toasts.tsx'

function viewOf(screen: Screen): ReactNode {
  switch (screen.kind) {
    case 'home':
      return <HomeView />
    case 'job':
      return <JobView />
    case 'run':
      return <RunView folder={screen.folder} />
    case 'word-errors':
      return <WordErrorsView folder={screen.folder} stage={screen.stage} />
    case 'compare':
      return <CompareView folder={screen.folder} />
    case 'cleaning':
      return <CleaningView />
    case 'aligner':
      return <AlignerView />
    case 'annotation':
      return <AnnotationView file={screen.file} audio={screen.audio} />
  }
}

export function App(): ReactNode {
  const { screen, dialog, lastRun } = useNavigation()
  useEffect(() => followTheme(), [])
  useEffect(() => listenForCommands(), [])
  useEffect(() => attempt(request('app/launch-paths', {}).then(openPaths)), [])
  useCommand('go-home', () => goTo({ kind: 'home' }))
  useCommand('align', () => goTo({ kind: 'aligner' }))
  useCommand('new-job', () => goTo({ kind: 'job' }))
  useCommand('compare', () => goTo({ kind: 'compare', folder: lastRun }))
  useCommand('clean', () => goTo({ kind: 'cleaning' }))
  useCommand('open-run', () =>
    attempt(pickAndOpen('folder', 'Open a run folder', lastRun && `${lastRun}/..`)),
  )
  useCommand('open-job', () => attempt(pickAndOpen('file', 'Open a job')))
  useCommand('open-scores', () => showDialog({ kind: 'inspect' }))
  useCommand('shortcuts', () => showDialog({ kind: 'shortcuts' }))

  return (
    <DropTarget>
      <SideBar />
      <main>
        <ErrorBoundary key={JSON.stringify(screen)}>{viewOf(screen)}</ErrorBoundary>
      </main>
      {dialog?.kind === 'shortcuts' && <ShortcutsDialog />}
      {dialog?.kind === 'inspect' && <InspectDialog paths={dialog.paths} />}
      <Toasts />
    </DropTarget>
  )
}
