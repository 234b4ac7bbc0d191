import { Download, ListChecks } from 'lucide-react'
import { type ReactNode, useEffect } from 'react'
import type { CorpusCheck, WrittenJob } from '../../electron/protocol/index.ts'
import { Button, IconButton } from '../controls/buttons.tsx'
import { Notice } from '../controls/empty-state.tsx'
import { ProgressBar } from '../controls/progress.tsx'
import { countOf, formatCount } from '../drawing/format.ts'
import { request } from '../platform/requests.ts'
import { attemptSave } from '../platform/toasts.ts'
import { checkCorpus, checkCorpusOnce, forgetCheck, startNow, useCheck } from './check-store.ts'
import { checkedPartOf } from './draft.ts'

/** The export has them all. */
const mostRows = 500

interface ListingProps {
  readonly title: string
  readonly header: string[]
  readonly rows: (string | number)[][]
}

function Listing({ title, header, rows }: ListingProps): ReactNode {
  if (rows.length === 0) return null
  const save = (): void =>
    attemptSave(request('table/export', { name: title.toLowerCase(), rows: [header, ...rows] }))
  return (
    <div className="listing">
      <header>
        <h3>
          {title} <span className="muted">{formatCount(rows.length)}</span>
        </h3>
        <IconButton icon={Download} label={`Export as CSV: ${title}`} onPress={save} />
      </header>
      <div tabIndex={0}>
        <table className="table" aria-label={title}>
          <thead>
            <tr>
              {header.map((heading) => (
                <th key={heading}>{heading}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, mostRows).map((row, index) => (
              <tr key={index}>
                {row.map((cell, column) => (
                  <td key={column}>{cell}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
        {rows.length > mostRows && (
          <p className="muted">And {formatCount(rows.length - mostRows)} more, which the export has.</p>
        )}
      </div>
    </div>
  )
}

function Findings({
  check: { utterances, stages, problems, notes, errors, unlistedWords },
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
      <Listing
        title="Will be skipped"
        header={['Utterance', 'Reason']}
        rows={problems.map(({ key, reason }) => [key, reason])}
      />
      <Listing
        title="Not in the lexicon"
        header={['Word', 'Count', 'Said as']}
        rows={unlistedWords.map(({ word, count, source, phones }) => [
          word,
          count,
          source === 'noise' ? 'noise' : phones,
        ])}
      />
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
      {isChecking && <ProgressBar channel="job/check-progress" />}
      {start === 'waiting' && <p className="muted">Training starts after the check.</p>}
      {start === 'waiting' && <Button onPress={() => startNow(job)}>Start without the check</Button>}
      {check && subject !== checkedPartOf(job) && (
        <p className="muted">The job has changed since this check.</p>
      )}
      {check && <Findings check={check} />}
    </section>
  )
}
