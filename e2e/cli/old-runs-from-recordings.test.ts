// fixtures/run-v1-recordings and corrections-v1.json were written by the first release, and are never regenerated.
// The run has the stages ctc, flat-start, mmi and realigned, and was stopped inside mmi. The figures are that release's.
import fs from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { inspected, segmentsOf } from '../../electron/engine/diagnosis/inspection/testing/inspected.ts'
import { readTextGrid } from '../../electron/engine/formats/textgrid.ts'
import { readRecords, runJob, summarizeRun } from '../../electron/engine/index.ts'
import { latticeworkJson } from '../support/cli.ts'
import { scratchFolders } from '../support/scratch.ts'
import { toneLexicon, writeToneFolder } from '../support/tone-speech.ts'

const newFolder = scratchFolders()
const fixture = (name) => path.join(import.meta.dirname, 'fixtures', name)

/** The corpus is made again, wherever there is room. The corrections exclude u1.0 and mend u1.1's transcript. */
function unpackRun() {
  const [folder, corpus] = [newFolder(), newFolder()]
  writeToneFolder(path.join(corpus, 'train'), 10, 1)
  writeToneFolder(path.join(corpus, 'dev'), 3, 2)
  fs.writeFileSync(path.join(corpus, 'train/speaker/u1.1.txt'), 'cd')
  fs.writeFileSync(path.join(corpus, 'lexicon.txt'), toneLexicon)
  fs.copyFileSync(fixture('corrections-v1.json'), path.join(corpus, 'corrections.json'))
  fs.cpSync(fixture('run-v1-recordings'), folder, { recursive: true })
  for (const name of fs.readdirSync(folder, { recursive: true })) {
    if (!/(job\.yaml|setup\.json|index\.json)$/.test(name)) continue
    const file = path.join(folder, name)
    const located = fs.readFileSync(file, 'utf8').replaceAll('/corpus/', `${corpus.replaceAll('\\', '/')}/`)
    fs.writeFileSync(file, located)
  }
  return { folder, dev: path.join(corpus, 'dev') }
}

it('a run from recordings opens, decodes and aligns', () => {
  const { folder, dev } = unpackRun()
  expect(summarizeRun(folder)).toMatchObject({
    state: 'stopped',
    stages: [{ dev: { wer: 60 } }, { dev: { wer: 0 } }, { epochs: [] }, { epochs: [] }],
  })
  const computing = ['--data', dev, '--stage', 'flat-start', '--threads', 1]
  expect(latticeworkJson(['decode', folder, ...computing])).toMatchObject({
    hypotheses: { 'u2.0': 'cd bad', 'u2.1': 'bad cd', 'u2.2': 'ca' },
    wer: 0,
  })
  const out = newFolder()
  latticeworkJson(['align', folder, ...computing, '--out', out, '--format', 'textgrid'])
  const grid = JSON.stringify(readTextGrid(path.join(out, 'u2.0.TextGrid')))
  expect(grid).toMatch(/"words".*"cd".*"bad".*"phones".*"c".*"d".*"b".*"a".*"d"/)
})

it('its corrections show in the inspector, and a boundary that the first release moved is pinned', async () => {
  const { folder, dev } = unpackRun()
  const address = { folder, stage: 'mmi', key: 'u1.1' }
  const before = await inspected(address)
  const given = JSON.parse(fs.readFileSync(path.join(dev, '../corrections.json'), 'utf8'))
  const correction = given.utterances.find(({ key }) => key === 'u1.1')
  expect(segmentsOf(before, 'reference-words').map(({ label }) => label)).toEqual(correction.words)

  const { label, start } = segmentsOf(before, 'reference-phones')[2]
  correction.boundaries = [{ from: start, to: start + 0.02 }]
  fs.writeFileSync(path.join(folder, 'corrections.json'), JSON.stringify(given))
  const after = await inspected(address)
  expect(after.outcome.status).toBe('scored')
  expect(segmentsOf(after, 'reference-phones').filter(({ pin }) => pin)).toMatchObject([
    { label, start: expect.closeTo(start + 0.02, 6) },
  ])
})

it('a run from recordings resumes inside its MMI epoch, and realigns for its next stage', async () => {
  const { folder } = unpackRun()
  const before = [...readRecords(folder)]
  const { state, stages } = await runJob({ folder, resume: true })
  const after = [...readRecords(folder)]
  expect([state, before.length, after.length]).toEqual(['finished', 148, 180])
  expect(after.slice(0, 148)).toEqual(before)
  expect(after.slice(148, 150)).toMatchObject([
    { key: 'sp1.1-u1.3', step: 45, objective: expect.closeTo(13.0866, 2) },
    { key: 'sp1.1-u1.6', step: 45, objective: expect.closeTo(6.259, 2) },
  ])
  const skipped = after.filter(({ stage, status }) => stage === 'realigned' && status === 'skipped')
  expect(skipped.map(({ key }) => key).sort()).toEqual(['sp1.1-u1.0', 'u1.0'])
  expect(stages[3].dev).toMatchObject({ words: 5, errors: 0 })
})
