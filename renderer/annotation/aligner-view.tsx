import { AudioLines, FileAudio, FolderOpen, SaveAll, Square } from 'lucide-react'
import { type ReactNode, useMemo } from 'react'
import { type AlignerStatus, bundledAligner, type DocumentListing } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { EmptyState, Notice } from '../controls/empty-state.tsx'
import { ActionMenu } from '../controls/menus.tsx'
import { Split } from '../controls/split.tsx'
import { rowAfter, VirtualList } from '../controls/virtual-list.tsx'
import { countOf, formatCount, formatPercent, formatTime, lastPart } from '../drawing/format.ts'
import { useCommand } from '../platform/commands.ts'
import { request, useRequest, useTicks } from '../platform/requests.ts'
import { attempt, attemptSave } from '../platform/toasts.ts'
import { alignRecordings, refreshAligner, useAligner } from './aligner-store.ts'
import { DocumentPane } from './document-pane.tsx'
import { inTurn } from './document-store.ts'

const pollMilliseconds = 400

function pick(kind: 'file' | 'folder', title: string, use: (path: string) => unknown): void {
  attempt(request('path/pick', { kind, title }).then((path) => path !== undefined && use(path)))
}

const chooseFolder = (): void =>
  pick('folder', 'A folder of recordings with their transcripts', (path) => alignRecordings([path]))
const chooseFile = (): void =>
  pick('file', 'A recording with its transcript beside it', (path) => alignRecordings([path]))

function ModelMenu(): ReactNode {
  const model = useAligner((state) => state.model)
  const choose = (model: string): void => useAligner.setState({ model })
  return (
    <ActionMenu
      trigger={<Button look="quiet">Model: {model === bundledAligner ? 'English' : lastPart(model)}</Button>}
      actions={[
        { label: 'English', run: () => choose(bundledAligner) },
        { label: 'A packed model…', run: () => pick('file', 'A model made by “latticework pack”', choose) },
        {
          label: 'An ONNX model…',
          run: () => pick('file', 'A CTC model, with its tokens beside it', choose),
        },
        { label: 'A run…', run: () => pick('folder', 'A run folder', choose) },
      ]}
    />
  )
}

function Header({ status: { progress, documents } }: { status: AlignerStatus }): ReactNode {
  const unsaved = documents.filter(({ isSaved }) => !isSaved).length
  const saveAll = (): void =>
    attemptSave(
      inTurn(() => request('aligner/save-all', {})).finally(() =>
        refreshAligner({ saves: useAligner.getState().saves + 1 }),
      ),
    )
  return (
    <header className="screen-header">
      <h1>Align recordings</h1>
      {progress !== undefined && (
        <span className="aligning muted" role="status">
          <progress aria-label="Progress of aligning" value={progress} />
          {formatPercent(progress)}
          <Button icon={Square} onPress={() => attempt(request('aligner/stop', {}))}>
            Stop
          </Button>
        </span>
      )}
      <span className="spacer" />
      <ModelMenu />
      {documents.length > 0 && (
        <ActionMenu
          trigger={
            <Button icon={AudioLines} isDisabled={progress !== undefined}>
              Align more
            </Button>
          }
          actions={[
            { label: 'A folder…', run: chooseFolder },
            { label: 'A recording…', run: chooseFile },
          ]}
        />
      )}
      {documents.length > 1 && (
        <Button icon={SaveAll} isDisabled={unsaved === 0} onPress={saveAll}>
          Save all…
        </Button>
      )}
    </header>
  )
}

function Report({ status: { error, skipped, notes } }: { status: AlignerStatus }): ReactNode {
  return (
    <>
      {error !== undefined && <Notice kind="error">{error}</Notice>}
      {skipped.length + notes.length > 0 && (
        <details className="alignment-report" open={skipped.length > 0}>
          <summary>
            {[
              skipped.length > 0 && `${formatCount(skipped.length)} not aligned`,
              notes.length > 0 && countOf(notes.length, 'note'),
            ]
              .filter(Boolean)
              .join(', ')}
          </summary>
          <ul tabIndex={0}>
            {[...skipped.map(({ key, reason }) => `“${key}” ${reason}.`), ...notes].map((line, index) => (
              <li key={index}>{line}</li>
            ))}
          </ul>
        </details>
      )}
    </>
  )
}

function renderRow({ name, seconds, doubts, isSaved }: DocumentListing & { name: string }): ReactNode {
  return (
    <>
      <span className="document-name">
        <span className="clipped">{name}</span>
        {!isSaved && <i role="img" aria-label="Unsaved" title="Unsaved" />}
      </span>
      <span className="clipped muted">
        {seconds < 60 ? `${formatTime(seconds, 1)} s` : formatTime(seconds, 0)}
        {doubts > 0 && `, ${countOf(doubts, 'doubtful place')}`}
      </span>
    </>
  )
}

function Documents({ status: { documents, first } }: { status: AlignerStatus }): ReactNode {
  const { chosen: picked, saves } = useAligner()
  const rows = useMemo(
    () => documents.map((document) => ({ ...document, name: document.key, key: document.id })),
    [documents],
  )
  const chosen =
    [picked, first].find((wanted) => documents.some(({ id }) => id === wanted)) ?? documents[0].id
  const answer = useRequest('annotation/reopen', { id: chosen }, saves)
  const choose = (row: DocumentListing | undefined): void => useAligner.setState({ chosen: row?.id })
  useCommand('next-utterance', () => choose(rowAfter(rows, chosen, 1)))
  useCommand('previous-utterance', () => choose(rowAfter(rows, chosen, -1)))
  return (
    <Split id="aligner" orientation="horizontal" size="18%">
      <VirtualList
        label="Recordings"
        rows={rows}
        rowHeight={48}
        rowTestId="recording-row"
        chosenKey={chosen}
        onChoose={choose}
      >
        {renderRow}
      </VirtualList>
      <DocumentPane answer={answer} onDiscarded={refreshAligner} />
    </Split>
  )
}

/** Follows the aligning of recordings, and lists all the annotations that have unsaved work. */
export function AlignerView(): ReactNode {
  const revision = useAligner((state) => state.revision) + useTicks(pollMilliseconds)
  const status = useRequest('aligner/status', {}, revision).value
  if (!status) return <EmptyState title="Opening the aligner" />
  const isWaiting = status.progress !== undefined
  return (
    <div className="aligner">
      <Header status={status} />
      <Report status={status} />
      {status.documents.length > 0 ? (
        <Documents status={status} />
      ) : isWaiting ? (
        <EmptyState title="Aligning" text="Each recording opens as soon as it is done." />
      ) : (
        <EmptyState
          icon={AudioLines}
          title="Drop recordings here, or a folder of them"
          text="Each needs a transcript of the same name beside it: a .txt or .lab file, or a TextGrid with a tier for each speaker. The text may be loose, and the recording hours long."
        >
          <span className="choices">
            <Button look="primary" icon={FolderOpen} onPress={chooseFolder}>
              Choose a folder…
            </Button>
            <Button icon={FileAudio} onPress={chooseFile}>
              Choose a recording…
            </Button>
          </span>
        </EmptyState>
      )}
    </div>
  )
}
