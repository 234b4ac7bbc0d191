import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Dialog as AriaDialog, Heading, Modal, ModalOverlay } from 'react-aria-components'
import { showDialog } from '../platform/navigation.ts'
import { IconButton } from './buttons.tsx'

export function Dialog({ title, children }: { title: string; children: ReactNode }): ReactNode {
  const close = (): void => showDialog(undefined)
  return (
    <ModalOverlay className="backdrop" isOpen isDismissable onOpenChange={close}>
      <Modal className="dialog">
        <AriaDialog>
          <header>
            <Heading slot="title">{title}</Heading>
            <IconButton icon={X} label="Close" onPress={close} />
          </header>
          {children}
        </AriaDialog>
      </Modal>
    </ModalOverlay>
  )
}
