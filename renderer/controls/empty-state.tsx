import { CircleAlert, Info, type LucideIcon, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { Spinner } from './buttons.tsx'

interface Props {
  /** Without one, a spinner shows that something is on its way. */
  readonly icon?: LucideIcon
  readonly title: string
  readonly text?: ReactNode
  readonly children?: ReactNode
}

export function EmptyState({ icon: Icon, title, text, children }: Props): ReactNode {
  return (
    <div className="empty-state">
      <span className="empty-icon">{Icon ? <Icon /> : <Spinner />}</span>
      <strong>{title}</strong>
      {text && <p>{text}</p>}
      {children}
    </div>
  )
}

const noticeIcons = { note: Info, warning: TriangleAlert, error: CircleAlert }

/** A strip that says why something is not as the user would expect. */
export function Notice({
  kind,
  actions,
  children,
}: {
  kind: keyof typeof noticeIcons
  /** Buttons that answer it. */
  actions?: ReactNode
  children: ReactNode
}): ReactNode {
  const Icon = noticeIcons[kind]
  return (
    <div className={`notice ${kind}`} role={kind === 'error' ? 'alert' : 'status'}>
      <Icon />
      <p>{children}</p>
      {actions && <span className="notice-actions">{actions}</span>}
    </div>
  )
}
