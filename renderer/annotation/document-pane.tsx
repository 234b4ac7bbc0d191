import { FileX } from 'lucide-react'
import { memo, type ReactNode, useEffect } from 'react'
import type { AnnotationDocument } from '../../electron/protocol/index.ts'
import { EmptyState } from '../controls/empty-state.tsx'
import { adopt, useDocuments } from './document-store.ts'
import { Editor } from './editor.tsx'

/** The list beside it is asked for several times a second. */
const SteadyEditor = memo(Editor)

interface Props {
  /** The main process's answer to a request for a document. */
  readonly answer: { readonly value?: AnnotationDocument; readonly error?: string }
  readonly onDiscarded: () => void
}

export function DocumentPane({ answer: { value, error }, onDiscarded }: Props): ReactNode {
  useEffect(() => value && adopt(value), [value])
  const open = useDocuments((state) => value && state.open.get(value.id))
  if (open) return <SteadyEditor key={open.document.id} open={open} onDiscarded={onDiscarded} />
  if (error === undefined) return <EmptyState title="Opening the annotation" />
  return <EmptyState icon={FileX} title="This annotation cannot be opened" text={error} />
}
