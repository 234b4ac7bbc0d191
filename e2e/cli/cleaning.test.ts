import fs from 'node:fs'
import path from 'node:path'
import { beforeAll, expect, it } from 'vitest'
import { changeCorrection } from '../../electron/engine/runs/corrections/run-corrections.ts'
import { latticework, latticeworkJson } from '../support/cli.ts'
import { damagedTones, trainOnTones, writeDamagedTones } from '../support/damaged-tones.ts'
import { scratchFolders } from '../support/scratch.ts'
import { writeToneModel } from '../support/tone-model.ts'

const folder = scratchFolders()()
const { manifest, starts } = writeDamagedTones(path.join(folder, 'unseen'))
const linesOf = (file) => fs.readFileSync(file, 'utf8').trim().split('\n')
let run
beforeAll(() => void (run = trainOnTones(folder, 'able', 12)))

it('says which word of an unseen corpus is missing, extra or wrong, and where, and proposes the transcript', () => {
  const { utterances, caveat } = latticeworkJson(['suspects', run, '--data', manifest])
  const flagged = Object.fromEntries(
    utterances.filter(({ standsOut }) => standsOut).map((each) => [each.key, each]),
  )
  const near = (seconds) => expect.toSatisfy((start) => Math.abs(start - seconds) < 0.15)
  expect(caveat).toBeUndefined()
  expect(Object.keys(flagged).sort()).toEqual(Object.keys(damagedTones).sort())
  expect(flagged).toMatchObject({
    missing: { edits: [{ kind: 'missing', at: 1, heard: ['cd'], start: near(starts.missing[1]) }] },
    extra: { edits: [{ kind: 'extra', at: 2, written: ['ab'] }] },
    wrong: {
      edits: [{ kind: 'wrong', at: 2, written: ['ab'], heard: ['bad'], start: near(starts.wrong[2]) }],
    },
  })
  for (const { proposal } of Object.values(flagged)) expect(proposal).toBe('Ab, cd bad ca.')
})

it('takes a model that was trained elsewhere, with no lexicon', () => {
  writeToneModel(path.join(folder, 'elsewhere'))
  const { utterances } = latticeworkJson([
    'suspects',
    path.join(folder, 'elsewhere/model.onnx'),
    '--data',
    manifest,
  ])
  const proposals = utterances
    .filter(({ standsOut }) => standsOut)
    .map(({ key, proposal }) => [key, proposal])
  expect(proposals.sort()).toEqual(
    Object.keys(damagedTones)
      .sort()
      .map((key) => [key, 'Ab, cd bad ca.']),
  )
})

it('says when a model is too weak to tell', () => {
  const { stdout } = latticework(['suspects', trainOnTones(folder, 'weak', 1), '--data', manifest])
  expect(stdout).toContain('too weak to tell')
})

it('cleans a manifest into a manifest, with the kept lines unchanged', () => {
  const out = path.join(folder, 'unseen/clean.json')
  expect(latticework(['clean', run, '--data', manifest, '--out', out]).status).toBe(2)
  expect(latticeworkJson(['clean', run, '--data', manifest, '--out', out, '--above', '3'])).toMatchObject({
    kept: 20,
    dropped: 3,
  })
  expect(linesOf(out)).toEqual(linesOf(manifest).slice(0, 20))
  expect(latticework(['clean', run, '--data', manifest, '--out', manifest, '--top', '1']).status).toBe(1)
})

it('cleans a run’s own corpus, with its corrections, and spares what was corrected', () => {
  const clean = (name) => latticeworkJson(['clean', run, '--out', path.join(folder, name), '--top', '1'])
  expect(clean('first').leftOut).toEqual(['u1.0'])
  expect(fs.existsSync(path.join(folder, 'first/speaker/u1.0.wav'))).toBe(false)
  changeCorrection(run, 'u1.0', { words: ['Cd.'] })
  changeCorrection(run, 'u1.1', { excluded: true })
  expect(clean('second')).toMatchObject({ kept: 38, corrected: 1, leftOut: expect.arrayContaining(['u1.1']) })
  expect(linesOf(path.join(folder, 'second/speaker/u1.0.txt'))).toEqual(['Cd.'])
})
