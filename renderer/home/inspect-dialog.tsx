import { type ReactNode, useState } from 'react'
import { messageOf } from '../../electron/protocol/index.ts'
import { Button, Segmented } from '../controls/buttons.tsx'
import { Dialog } from '../controls/dialog.tsx'
import { Notice } from '../controls/empty-state.tsx'
import { Field, PathField } from '../controls/field.tsx'
import { goTo } from '../platform/navigation.ts'
import { request } from '../platform/requests.ts'

const kinds = [
  { id: 'scores', label: 'CTC scores' },
  { id: 'alignment', label: 'An alignment' },
] as const

/** Opens what another toolkit made, with no training. */
export function InspectDialog({ scores = '' }: { scores?: string }): ReactNode {
  const [kind, setKind] = useState<(typeof kinds)[number]['id']>('scores')
  const [form, setForm] = useState({
    scores,
    transcripts: '',
    tokens: '',
    alignment: '',
    audio: '',
    blank: '',
    frameMs: '10',
  })
  const [progress, setProgress] = useState<{ isOpening?: boolean; error?: string }>({})

  const path = (key: keyof typeof form, label: string, help: string): ReactNode => (
    <PathField
      key={key}
      kind={key === 'audio' ? 'file-or-folder' : 'file'}
      label={label}
      name={key}
      help={help}
      value={form[key]}
      onChange={(value) => setForm((form) => ({ ...form, [key]: value }))}
    />
  )
  const number = (key: 'blank' | 'frameMs', label: string, help: string): ReactNode => (
    <Field label={label} name={key} help={help}>
      {(links) => (
        <input
          className="input"
          type="number"
          {...(key === 'blank' ? { min: 0 } : { min: 1, step: 'any', required: true })}
          value={form[key]}
          onChange={({ target }) => setForm({ ...form, [key]: target.value })}
          {...links}
        />
      )}
    </Field>
  )

  async function open(): Promise<void> {
    const audio = form.audio || undefined
    if (kind === 'alignment') return goTo({ kind: 'annotation', file: form.alignment, audio })
    const { scores, transcripts, tokens } = form
    const blank = form.blank === '' ? undefined : Number(form.blank)
    setProgress({ isOpening: true })
    const folder = await request('scores/open', {
      scores,
      transcripts,
      tokens,
      audio,
      blank,
      frameMs: Number(form.frameMs),
    })
    goTo({ kind: 'run', folder })
  }

  const isComplete = kind === 'scores' ? form.scores && form.transcripts && form.tokens : form.alignment
  return (
    <Dialog title="Inspect another model">
      <form
        onSubmit={(event) => {
          event.preventDefault()
          open().catch((error) => setProgress({ error: messageOf(error) }))
        }}
      >
        <Segmented
          label="What to inspect"
          options={kinds}
          value={kind}
          onChange={(kind) => {
            setKind(kind)
            setProgress({})
          }}
        />
        <div className="fields">
          {kind === 'scores'
            ? [
                path(
                  'scores',
                  'Scores',
                  'Logits or log posteriors, one row a frame: npy, HTK, a Kaldi archive, or a list of them',
                ),
                path('transcripts', 'Transcripts', 'A key and its words on each line'),
                path('tokens', 'Tokens', 'The name of each column, one a line'),
              ]
            : path('alignment', 'Alignment', 'A TextGrid, MLF or CTM')}
          {path(
            'audio',
            'Audio (optional)',
            'A recording, a folder of recordings named by key, or a Kaldi data folder',
          )}
          {kind === 'scores' &&
            number('blank', 'Blank’s column', 'Default: <blank> or the last. PyTorch’s is 0')}
          {kind === 'scores' && number('frameMs', 'Milliseconds a row', 'After any subsampling')}
        </div>
        {progress.error && <Notice kind="error">{progress.error}</Notice>}
        <footer>
          <Button type="submit" look="primary" isDisabled={!isComplete} isPending={progress.isOpening}>
            Inspect
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
