import { CircleAlert, CircleCheck, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { create } from 'zustand'
import { messageOf } from '../../electron/protocol/index.ts'
import { IconButton } from '../controls/buttons.tsx'

interface Toast {
  readonly kind: 'done' | 'error'
  readonly message: string
}

const useToasts = create<{ toasts: readonly Toast[] }>(() => ({ toasts: [] }))
const doneMilliseconds = 5000

function dismiss(toast: Toast): void {
  useToasts.setState(({ toasts }) => ({ toasts: toasts.filter((other) => other !== toast) }))
}

function show(toast: Toast): void {
  useToasts.setState(({ toasts }) => ({
    toasts: [...toasts.filter(({ message }) => message !== toast.message).slice(-3), toast],
  }))
  if (toast.kind === 'done') setTimeout(() => dismiss(toast), doneMilliseconds)
}

/** Lets work that the user asked for go on in the background, and shows its failure if it fails. */
export function attempt(work: Promise<unknown>): void {
  work.catch((error) => show({ kind: 'error', message: messageOf(error) }))
}

/** Like `attempt`, for work that ends in a file unless the user cancels. */
export function attemptSave(work: Promise<string | undefined>): void {
  attempt(work.then((file) => file && show({ kind: 'done', message: `Saved ${file}` })))
}

export function Toasts(): ReactNode {
  const toasts = useToasts((state) => state.toasts)
  return (
    <div className="toasts">
      {toasts.map((toast) => (
        <div
          key={toast.message}
          className={`toast ${toast.kind}`}
          role={toast.kind === 'error' ? 'alert' : 'status'}
        >
          {toast.kind === 'error' ? <CircleAlert /> : <CircleCheck />}
          <p>{toast.message}</p>
          <IconButton icon={X} label="Dismiss" onPress={() => dismiss(toast)} />
        </div>
      ))}
    </div>
  )
}
