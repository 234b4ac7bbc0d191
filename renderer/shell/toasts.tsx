import { CircleAlert, CircleCheck, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { IconButton } from '../controls/buttons.tsx'
import { dismiss, useToasts } from '../platform/toasts.ts'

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
