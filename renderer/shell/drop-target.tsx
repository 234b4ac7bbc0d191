import { FolderInput } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useNavigation } from '../platform/navigation.ts'
import { openPaths } from './open-paths.ts'
import { droppedPaths } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'

/** Opens what is dropped anywhere on the window, unless a path field has taken it. */
export function DropTarget({ children }: { children: ReactNode }): ReactNode {
  const [isOver, setOver] = useState(false)
  const isAligning = useNavigation(({ screen }) => screen.kind === 'aligner')
  return (
    <div
      className="app"
      onDragOver={(event) => {
        if (!event.dataTransfer.types.includes('Files')) return
        setOver(!event.defaultPrevented)
        event.preventDefault()
      }}
      onDragLeave={(event) => event.relatedTarget ?? setOver(false)}
      onDrop={(event) => {
        setOver(false)
        if (event.defaultPrevented) return
        event.preventDefault()
        attempt(openPaths(droppedPaths(event)))
      }}
    >
      {children}
      {isOver && (
        <div className="drop-hint">
          <FolderInput />
          {isAligning
            ? 'Drop recordings with their transcripts, or a folder of them'
            : 'Drop a run, a job, recordings, scores, or an alignment with its audio'}
        </div>
      )}
    </div>
  )
}
