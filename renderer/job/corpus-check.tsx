import { ListChecks } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import type { CorpusCheck, WrittenJob } from '../../electron/protocol/index.ts'
import { Button } from '../controls/buttons.tsx'
import { Notice } from '../controls/empty-state.tsx'
import { ProgressBar } from '../controls/progress.tsx'
import { countOf, formatCount } from '../drawing/format.ts'
import { checkCorpus, checkCorpusOnce, forgetCheck, startNow, useCheck } from './check-store.ts'
import { checkedPartOf } from './draft.ts'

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
      {utterances > 0 &&
        stages.map((stage) => (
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

/** Leaves time to finish typing. */
const settleMilliseconds = 600

/** Reads the whole corpus once the job is valid, and lists what cannot be trained on. */
export function CorpusCheckPanel({ job, isValid }: { job: WrittenJob; isValid: boolean }): ReactNode {
  const { subject, check, start } = useCheck()
  const isChecking = subject !== undefined && !check
  useEffect(() => {
    const timer = isValid ? setTimeout(checkCorpusOnce, settleMilliseconds, job) : undefined
    return () => clearTimeout(timer)
  }, [job, isValid])
  useEffect(() => () => void (useCheck.getState().start || forgetCheck()), [])
  return (
    <section className="review-section" aria-label="Corpus check">
      <header>
        <h2>Corpus check</h2>
        <Button
          icon={ListChecks}
          isDisabled={!isValid}
          isPending={isChecking}
          onPress={() => checkCorpus(job)}
        >
          Check again
        </Button>
      </header>
      {subject === undefined && (
        <p className="muted">Once the job is complete, this lists the utterances that would be skipped.</p>
      )}
      {isChecking && (
        <ProgressBar channel="job/check-progress" describe={(activity) => `Reading: ${activity}`} />
      )}
      {start === 'waiting' && <p className="muted">Training starts after the check.</p>}
      {start === 'waiting' && <Button onPress={() => startNow(job)}>Start without the check</Button>}
      {check && subject !== checkedPartOf(job) && (
        <p className="muted">The job has changed since this check.</p>
      )}
      {check && <Findings check={check} />}
    </section>
  )
}
