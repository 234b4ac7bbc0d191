import fs from 'node:fs'
import path from 'node:path'
import { beforeAll, describe, expect, it } from 'vitest'
import { resultOf } from '../../../../e2e/support/run-result.ts'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'
import { toneUtterance } from '../../../../e2e/support/tone-speech.ts'
import { loadJob, resolveJob, runJob } from '../../jobs/public.ts'
import { smallHybridJob, smallLatticeJob } from '../../jobs/testing/small-jobs.ts'
import { atStep } from '../../jobs/testing/steering.ts'
import { withModel } from '../../stages/models/open-model.ts'

const newFolder = scratchFolders()

async function stoppedRun(job, step) {
  const folder = newFolder()
  await runJob({ job, folder }, { control: atStep(step, (control) => control.stop()) })
  return folder
}

function copyOf(run) {
  const folder = newFolder()
  fs.cpSync(run, folder, { recursive: true })
  return folder
}

/** `edit` gives the file's content for as long as `work` takes. */
async function whileEdited(file, edit, work) {
  const before = fs.existsSync(file) ? fs.readFileSync(file) : undefined
  fs.writeFileSync(file, edit(before))
  try {
    return await work()
  } finally {
    if (before) fs.writeFileSync(file, before)
    else fs.rmSync(file)
  }
}

const reversed = (bytes) => `${String(bytes).trim().split('\n').reverse().join('\n')}\n`

describe('a run on recordings', () => {
  const corpus = newFolder()
  const small = smallHybridJob(corpus)
  const job = resolveJob({ ...small, stages: [{ ...small.stages[0], criterion: { kind: 'ctc' } }] })
  const lexicon = path.join(corpus, 'lexicon.txt')
  const renamed = (bytes) => String(bytes).replaceAll(' a', ' z')
  let run
  beforeAll(async () => (run = await stoppedRun(job, 2)))

  it.each([
    ['lexicon.txt', renamed, /corpus.lexicon: .*lexicon.txt has changed/],
    [
      'train/speaker/u1.3.txt',
      () => 'ab ab ab ab',
      /corpus.train: the utterance "u1.3" has another transcript/,
    ],
    [
      'train/speaker/u1.3.wav',
      (bytes) => Buffer.from(bytes).fill(7, 500, 600),
      /corpus.train: .*u1.3.wav has changed/,
    ],
    ['dev/speaker/more.wav', () => toneUtterance(9).wav, /corpus.dev: the utterance "more" is new/],
  ])('does not resume after a change to %s', async (name, edit, message) => {
    const resuming = whileEdited(path.join(corpus, name), edit, () =>
      runJob({ folder: copyOf(run), resume: true }),
    )
    await expect(resuming).rejects.toThrow(message)
  })

  it('resumes when files have only been written anew', async () => {
    expect((await runJob({ folder: copyOf(run), resume: true })).state).toBe('finished')
  })

  it('can be continued on the changed files as its refusal says', async () => {
    await whileEdited(lexicon, renamed, async () => {
      const { message } = await runJob({ folder: copyOf(run), resume: true }).catch((error) => error)
      const [file, setting] = /latticework train (".*") --out NEW --set (".*")/
        .exec(message)
        .slice(1)
        .map((text) => JSON.parse(text))
      const { state, notes } = await runJob({ job: loadJob(file, [setting]), folder: newFolder() })
      expect([state, notes.join()]).toEqual([
        'finished',
        expect.stringMatching(/afresh.*: output.labels.weights/),
      ])
    })
  })

  it('decodes with the lexicon that it trained with, and says so', async () => {
    const open = () =>
      withModel(run, { device: 'cpu', threads: 1 }, async ({ lexicon, notes }) => ({
        phones: [...lexicon().phones].sort().join(''),
        notes,
      }))
    expect(await open()).toEqual({ phones: 'abcd', notes: [] })
    expect(await whileEdited(lexicon, renamed, open)).toEqual({
      phones: 'abcd',
      notes: [expect.stringMatching(/lexicon.txt has changed since training/)],
    })
  })
})

describe('a run on features and lattices', () => {
  const corpus = newFolder()
  const job = smallLatticeJob(corpus)
  const resume = (run) => () => runJob({ folder: copyOf(run), resume: true })
  const aLattice = path.join(corpus, 'lattices/utt003.lat')
  const commented = (bytes) => `# Mended.\n${bytes}`
  let early, late
  beforeAll(async () => ([early, late] = [await stoppedRun(job, 2), await stoppedRun(job, 18)]))

  it.each([
    [job.corpus.states, reversed],
    [path.join(corpus, 'features.htk'), (bytes) => Buffer.from(bytes).fill(0, 100, 104)],
    [aLattice, commented],
  ])('does not resume after a change to %s', async (file, edit) => {
    await expect(whileEdited(file, edit, resume(late))).rejects.toThrow(`${file} has changed`)
  })

  it('lets lattices be mended until the stage that reads them begins', async () => {
    expect((await whileEdited(aLattice, commented, resume(early))).state).toBe('finished')
  })

  it('knows its classes without fingerprints, which the first release did not take', async () => {
    const old = copyOf(early)
    fs.rmSync(path.join(old, 'inputs.jsonl'))
    await expect(whileEdited(job.corpus.states, reversed, resume(old))).rejects.toThrow(
      /classes have changed: class 0 was/,
    )
  })

  describe('with a damaged records.jsonl', () => {
    let undisturbed
    beforeAll(async () => (undisturbed = resultOf((await resume(late)()).folder)))

    it.each([
      ['overwritten', (line) => ['x'.repeat(line.length)], 1],
      ['cut short', (line) => [line.slice(0, 20)], 1],
      ['removed', () => [], 1],
      ['followed by rubbish', (line) => [line, '\0'.repeat(700)], 0],
    ])('loses no other record when a line is %s', async (_, harm, lost) => {
      const folder = copyOf(late)
      const file = path.join(folder, 'records.jsonl')
      const lines = fs.readFileSync(file, 'utf8').split('\n')
      fs.writeFileSync(file, lines.toSpliced(5, 1, ...harm(lines[5])).join('\n'))
      const { notes } = await runJob({ folder, resume: true })
      const result = resultOf(folder)
      expect(result.logs[0].split('\n')).toEqual(undisturbed.logs[0].split('\n').toSpliced(5, lost))
      expect(result.weights).toEqual(undisturbed.weights)
      expect(notes.join()).not.toMatch(/checkpoint/)
    })
  })
})
