import { Redo2, Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Draft } from '../../electron/protocol/index.ts'
import { Button, IconButton } from '../controls/buttons.tsx'
import { countOf } from '../drawing/format.ts'
import { editDraft } from '../job/draft-store.ts'
import { withValue } from '../job/draft.ts'
import { keysOf, useCommand } from '../platform/commands.ts'
import { redoCorrection, undoCorrection, useCorrections } from '../run-state/corrections-store.ts'

const undo = (): void => void undoCorrection()
const redo = (): void => void redoCorrection()

/** `draft` is the run's job, if it has one that can be started again. */
export function CorrectionTools({ draft }: { draft?: Draft }): ReactNode {
  const { saved, past, future } = useCorrections()
  useCommand('undo', undo)
  useCommand('redo', redo)
  if (!saved || past.length + saved.utterances.length + future.length === 0) return null
  return (
    <>
      <span className="button-row">
        <IconButton
          icon={Undo2}
          label="Undo"
          keys={keysOf('undo')}
          isDisabled={past.length === 0}
          onPress={undo}
        />
        <IconButton
          icon={Redo2}
          label="Redo"
          keys={keysOf('redo')}
          isDisabled={future.length === 0}
          onPress={redo}
        />
      </span>
      {draft && (
        <Button
          isDisabled={saved.utterances.length === 0}
          onPress={() => editDraft(withValue(draft, ['corpus', 'corrections'], saved.file))}
        >
          New job with {countOf(saved.utterances.length, 'correction')}
        </Button>
      )}
    </>
  )
}
