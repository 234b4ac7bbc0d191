import {
  ArrowRight,
  AudioLines,
  BrushCleaning,
  Captions,
  FolderOpen,
  type LucideIcon,
  Play,
  SlidersHorizontal,
} from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Command } from '../../electron/protocol/index.ts'
import { Button, Spinner } from '../controls/buttons.tsx'
import { Notice } from '../controls/empty-state.tsx'
import { countOf } from '../drawing/format.ts'
import { keysOf, runCommand } from '../platform/commands.ts'
import { Logo } from '../controls/logo.tsx'
import { goTo } from '../platform/navigation.ts'
import { request, useRequest } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'
import './home.css'
import { RecentRuns } from './recent-runs.tsx'

const starts: readonly { command: Command; icon: LucideIcon; title: string; text: string }[] = [
  {
    command: 'align',
    icon: Captions,
    title: 'Align recordings',
    text: 'From a recording and its text to a TextGrid',
  },
  {
    command: 'new-job',
    icon: SlidersHorizontal,
    title: 'New job',
    text: 'CTC, cross entropy, MMI or sMBR on your corpus',
  },
  {
    command: 'clean',
    icon: BrushCleaning,
    title: 'Clean a corpus',
    text: 'Find wrong transcripts, and mend or drop them',
  },
  {
    command: 'open-run',
    icon: FolderOpen,
    title: 'Open a run',
    text: 'Finished, or still training somewhere else',
  },
  {
    command: 'open-scores',
    icon: AudioLines,
    title: 'Inspect another model',
    text: 'An ONNX model, scores or alignments from any toolkit',
  },
]

function DemoCard(): ReactNode {
  const [isStarting, setStarting] = useState(false)
  function start(): void {
    setStarting(true)
    const started = request('job/start-demo', {}).then((folder) => goTo({ kind: 'run', folder }))
    attempt(started.finally(() => setStarting(false)))
  }
  return (
    <button className="demo-card" data-testid="start-demo" disabled={isStarting} onClick={start}>
      <span className="card-icon">{isStarting ? <Spinner /> : <Play />}</span>
      <strong>Run the demo</strong>
      <span>
        Train on the bundled recordings, with CTC and then MMI, and watch the alignments form. Nothing to
        download.
      </span>
      <ArrowRight className="arrow" />
    </button>
  )
}

/** After a crash, or after quitting without saving. */
function UnsavedWork(): ReactNode {
  const count = useRequest('aligner/status', {}).value?.documents.filter(({ isSaved }) => !isSaved).length
  if (!count) return null
  return (
    <Notice kind="note" actions={<Button onPress={() => runCommand('align')}>Go on</Button>}>
      Unsaved work has been kept: {countOf(count, 'annotation')}.
    </Notice>
  )
}

export function HomeView(): ReactNode {
  return (
    <div className="home">
      <div>
        <header>
          <Logo size={46} />
          <h1>Latticework</h1>
          <p className="muted">Train speech models, and see what they make of every utterance.</p>
        </header>
        <UnsavedWork />
        <div className="starts">
          <DemoCard />
          {starts.map(({ command, icon: Icon, title, text }) => (
            <button key={command} className="start-card" onClick={() => runCommand(command)}>
              <span className="card-icon">
                <Icon />
              </span>
              <strong>{title}</strong>
              <span>{text}</span>
              <kbd>{keysOf(command)}</kbd>
            </button>
          ))}
        </div>
        <RecentRuns />
      </div>
    </div>
  )
}
