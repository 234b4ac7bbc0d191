import { type ReactNode, useEffect, useRef, useState } from 'react'
import { messageOf } from '../../electron/protocol/index.ts'
import { Button, Segmented } from '../controls/buttons.tsx'
import { Dialog } from '../controls/dialog.tsx'
import { Notice } from '../controls/empty-state.tsx'
import { Field, PathField } from '../controls/field.tsx'
import { ProgressBar } from '../controls/progress.tsx'
import { goTo, type InspectedPaths } from '../platform/navigation.ts'
import { request } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'

const kinds = [
  { id: 'scores', label: 'CTC scores' },
  { id: 'model', label: 'An ONNX model' },
  { id: 'alignment', label: 'An alignment' },
] as const
type Kind = (typeof kinds)[number]['id']

const emptyForm = {
  scores: '',
  transcripts: '',
  tokens: '',
  lexicon: '',
  audio: '',
  model: '',
  data: '',
  alignment: '',
  blank: '',
  frameMs: '',
}
type Form = typeof emptyForm

interface FieldSpec {
  readonly name: keyof Form
  readonly kind: 'file' | 'file-or-folder' | 'number'
  readonly label: string
  readonly help: string
  readonly isNeeded?: boolean
}

const lexicon: FieldSpec = {
  name: 'lexicon',
  kind: 'file',
  label: 'Lexicon',
  help: 'Only if the tokens are phones',
}
const audio: FieldSpec = {
  name: 'audio',
  kind: 'file-or-folder',
  label: 'Audio',
  help: 'A recording, a folder of recordings named by key, or a corpus',
}
const blank: FieldSpec = {
  name: 'blank',
  kind: 'number',
  label: 'Blank’s column',
  help: 'Worked out if left empty',
}

const fields: Readonly<Record<Kind, readonly FieldSpec[]>> = {
  scores: [
    {
      name: 'scores',
      kind: 'file-or-folder',
      label: 'Scores',
      help: 'One row a frame: a folder of .npy files, an .npz, or an HTK or Kaldi list or archive',
      isNeeded: true,
    },
    {
      name: 'transcripts',
      kind: 'file-or-folder',
      label: 'Transcripts',
      help: 'A key and its words on each line, or a corpus',
      isNeeded: true,
    },
    {
      name: 'tokens',
      kind: 'file',
      label: 'Tokens',
      help: 'A tokens.txt, a vocab.json or a SentencePiece model',
      isNeeded: true,
    },
    lexicon,
    audio,
    blank,
    { name: 'frameMs', kind: 'number', label: 'Milliseconds a row', help: 'From the audio if left empty' },
  ],
  model: [
    {
      name: 'model',
      kind: 'file',
      label: 'Model',
      help: 'A CTC model as Hugging Face, icefall or NeMo exports it',
      isNeeded: true,
    },
    {
      name: 'data',
      kind: 'file-or-folder',
      label: 'Corpus',
      help: 'Recordings with their transcripts: a folder or a manifest',
      isNeeded: true,
    },
    {
      name: 'tokens',
      kind: 'file',
      label: 'Tokens',
      help: 'Only if no vocab.json, tokens.txt or SentencePiece model lies beside the model',
    },
    lexicon,
    blank,
  ],
  alignment: [
    { name: 'alignment', kind: 'file', label: 'Alignment', help: 'A TextGrid, MLF or CTM', isNeeded: true },
    audio,
  ],
}

function FormField({
  spec: { kind, ...field },
  value,
  onChange,
}: {
  spec: FieldSpec
  value: string
  onChange: (value: string) => void
}): ReactNode {
  if (kind !== 'number')
    return (
      <PathField
        {...field}
        isNeeded={field.isNeeded && !value}
        kind={kind}
        value={value}
        onChange={onChange}
      />
    )
  return (
    <Field {...field}>
      {(links) => (
        <input
          className="input"
          type="number"
          {...(field.name === 'blank' ? { min: 0 } : { min: 1, step: 'any' })}
          value={value}
          onChange={({ target }) => onChange(target.value)}
          {...links}
        />
      )}
    </Field>
  )
}

/** Gives the folder of the run that the scores were put in. */
function score(kind: Exclude<Kind, 'alignment'>, form: Form): Promise<string> {
  const given = (name: keyof Form): string | undefined => form[name] || undefined
  const number = (name: keyof Form): number | undefined =>
    form[name] === '' ? undefined : Number(form[name])
  const { scores, transcripts, tokens, model, data } = form
  const shared = { lexicon: given('lexicon'), blank: number('blank') }
  return kind === 'model'
    ? request('scores/of-model', { ...shared, model, data, tokens: given('tokens') })
    : request('scores/open', {
        ...shared,
        scores,
        transcripts,
        tokens,
        audio: given('audio'),
        frameMs: number('frameMs'),
      })
}

/** Opens what another toolkit made, with no training. */
export function InspectDialog({ paths }: { paths?: InspectedPaths }): ReactNode {
  const [kind, setKind] = useState<Kind>(paths?.model ? 'model' : 'scores')
  const [form, setForm] = useState<Form>({ ...emptyForm, ...paths })
  const [progress, setProgress] = useState<{ isOpening?: boolean; error?: string }>({})
  const isClosed = useRef(false)
  useEffect(() => {
    isClosed.current = false
    return () => {
      isClosed.current = true
      attempt(request('scores/stop', {}))
    }
  }, [])

  async function open(): Promise<void> {
    if (kind === 'alignment')
      return goTo({ kind: 'annotation', file: form.alignment, audio: form.audio || undefined })
    setProgress({ isOpening: true })
    const folder = await score(kind, form)
    if (!isClosed.current) goTo({ kind: 'run', folder })
  }

  const isComplete = fields[kind].every(({ name, isNeeded }) => !isNeeded || form[name])
  return (
    <Dialog title="Inspect another model">
      <form
        onSubmit={(event) => {
          event.preventDefault()
          if (!progress.isOpening) open().catch((error) => setProgress({ error: messageOf(error) }))
        }}
      >
        <Segmented
          label="What to inspect"
          options={kinds}
          value={kind}
          onChange={(kind) => {
            setKind(kind)
            setProgress(({ isOpening }) => ({ isOpening }))
          }}
        />
        <div className="fields">
          {fields[kind].map((spec) => (
            <FormField
              key={spec.name}
              spec={spec}
              value={form[spec.name]}
              onChange={(value) => setForm((form) => ({ ...form, [spec.name]: value }))}
            />
          ))}
        </div>
        {progress.error && <Notice kind="error">{progress.error}</Notice>}
        {progress.isOpening && <ProgressBar channel="scores/progress" />}
        <footer>
          <Button type="submit" look="primary" isDisabled={!isComplete} isPending={progress.isOpening}>
            Inspect
          </Button>
        </footer>
      </form>
    </Dialog>
  )
}
