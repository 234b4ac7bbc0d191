import { create } from 'zustand'
import { messageOf } from '../../electron/protocol/index.ts'

interface Toast {
  readonly kind: 'done' | 'error'
  readonly message: string
}

export const useToasts = create<{ toasts: readonly Toast[] }>(() => ({ toasts: [] }))
const doneMilliseconds = 5000

export function dismiss(toast: Toast): void {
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
