import type { ReactNode } from 'react'
import { Button } from '../controls/buttons.tsx'
import { Notice } from '../controls/empty-state.tsx'
import { PathField } from '../controls/field.tsx'
import { ProgressBar } from '../controls/progress.tsx'
import { changeSources, chooseAnother, rank, useCleaning, useKept } from './cleaning-store.ts'

const fields = [
  ['model', 'file-or-folder', 'Model', 'A run folder, a packed model, an .onnx file, or the word english'],
  [
    'data',
    'file-or-folder',
    'Corpus',
    'A folder or a manifest, in any layout (default: the one that the run trained on)',
  ],
  ['lexicon', 'file', 'Lexicon (optional)', 'In place of the model’s own'],
  [
    'lm',
    'file',
    'Language model (optional)',
    'An ARPA file, in place of the model’s own. It helps to find short words',
  ],
] as const

export function SourceForm(): ReactNode {
  const sources = useKept((state) => state.sources)
  const work = useCleaning((state) => state.work)
  return (
    <form
      className="source-form"
      onSubmit={(event) => {
        event.preventDefault()
        void rank()
      }}
    >
      <h2>Find the wrong transcripts</h2>
      <p className="muted">
        A model listens to every recording, and says which words it does not believe. Your files stay as they
        are.
      </p>
      <div className="fields" inert={work.kind === 'ranking'}>
        {fields.map(([key, kind, label, help]) => (
          <PathField
            key={key}
            name={key}
            kind={kind}
            label={label}
            help={help}
            value={sources[key]}
            onChange={(value) => changeSources({ [key]: value })}
          />
        ))}
      </div>
      {work.kind === 'choosing' && work.error && <Notice kind="error">{work.error}</Notice>}
      {work.kind === 'ranking' ? (
        <footer>
          <ProgressBar channel="cleaning/progress" />
          <Button key="stop" onPress={chooseAnother}>
            Stop
          </Button>
        </footer>
      ) : (
        <footer>
          <Button key="rank" type="submit" look="primary" isDisabled={!sources.model}>
            Rank the corpus
          </Button>
        </footer>
      )}
    </form>
  )
}
