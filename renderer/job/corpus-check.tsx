import { ListChecks } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { CorpusCheck, Draft } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { Notice } from '../controls/empty-state.tsx'
import { countOf, formatCount } from '../drawing/format.ts'
import { useRequest } from '../shell/requests.ts'

const mostRows = 500

function Findings({
  check: { utterances, stages, problems, notes, errors },
}: {
  check: CorpusCheck
}): ReactNode {
  return (
    <>
      {errors.map((error) => (
        <Notice key={error} kind="error">
          {error}
        </Notice>
      ))}
      {stages.map((stage) => (
        <p key={stage.name}>
          {stage.name}: {formatCount(stage.utterances)} of {countOf(utterances, 'utterance')},{' '}
          {countOf(stage.frames, 'frame')}
        </p>
      ))}
      {notes.map((note) => (
        <p key={note} className="muted">
          {note}
        </p>
      ))}
      {problems.length > 0 && (
        <table className="table" aria-label="Utterances that will be skipped">
          <thead>
            <tr>
              <th>Skipped</th>
              <th>Reason</th>
            </tr>
          </thead>
          <tbody>
            {problems.slice(0, mostRows).map(({ key, reason }) => (
              <tr key={`${key} ${reason}`}>
                <td>{key}</td>
                <td>{reason}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {problems.length > mostRows && (
        <p className="muted">
          And {formatCount(problems.length - mostRows)} more, which “latticework check” lists.
        </p>
      )}
    </>
  )
}

/** Reads the whole corpus, on request, and lists what cannot be trained on. */
export function CorpusCheckPanel({ draft, isValid }: { draft: Draft; isValid: boolean }): ReactNode {
  const [asked, setAsked] = useState<{ draft: Draft; times: number }>()
  const { value, error, pending } = useRequest('job/check', asked && { draft: asked.draft }, asked?.times)
  return (
    <section className="review-section" aria-label="Corpus check">
      <header>
        <h2>Corpus check</h2>
        <Button
          icon={ListChecks}
          isDisabled={!isValid}
          isPending={pending}
          onPress={() => setAsked({ draft, times: (asked?.times ?? 0) + 1 })}
        >
          Check the corpus
        </Button>
      </header>
      {!asked && <p className="muted">Reads every utterance, and lists those that would be skipped.</p>}
      {asked && asked.draft !== draft && <p className="muted">The job has changed since this check.</p>}
      {!pending && error && <Notice kind="error">{error}</Notice>}
      {!pending && value && <Findings check={value} />}
    </section>
  )
}
