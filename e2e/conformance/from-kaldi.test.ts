import fs from 'node:fs'
import path from 'node:path'
import { expect, it } from 'vitest'
import { loadMatrix, openMatrices } from '../../electron/engine/formats/matrix-files.ts'
import { kaldiArchiveWriter } from '../../electron/engine/formats/matrix-writer.ts'
import { readEpochs } from '../../electron/engine/runs/logs.ts'
import { followPage } from '../support/page-commands.ts'
import { hasReferenceData, referenceFile } from '../support/reference-data.ts'
import { scratchFolders } from '../support/scratch.ts'
import { openLatticeSource } from '../../electron/engine/corpus/lattices/source.ts'

const newFolder = scratchFolders()
const utterances = 12

it.skipIf(!hasReferenceData || process.platform === 'win32')(
  'the page on Kaldi works on Kaldi’s own files',
  () => {
    const folder = newFolder()
    const at = (name) => path.join(folder, name)
    const places = {
      'ali.ark.gz': 'ali/ali.1.gz',
      'final.mdl': 'ali/final.mdl',
      'lat.100.ark.gz': 'denlats/lat.1.gz',
    }
    for (const [name, place] of Object.entries(places))
      fs.cpSync(referenceFile('an4/kaldi', name), at(`exp/${place}`))
    const features = kaldiArchiveWriter(at('feats.ark'), { scp: at('feats.scp') })
    for (const entry of openMatrices(referenceFile('an4/htk/train.scp')).entries.slice(0, utterances))
      features.add(entry.key, loadMatrix(entry))
    features.commit()

    followPage('docs/tasks/from-kaldi.md', folder)

    expect(openMatrices(at('loglik.ark')).entries.map(({ dim }) => dim)).toEqual(Array(utterances).fill(344))
    // The written scores give the frame accuracy that training had reached.
    const [trained, scored] = ['runs/kaldi', 'runs/scored'].map((run) => readEpochs(at(run)).at(-1))
    expect(scored).toMatchObject({ skipped: 0, frames: trained.frames })
    expect(scored.objective).toBeGreaterThan(0.3)
    expect(scored.objective).toBeCloseTo(trained.objective, 1)
  },
)

it.skipIf(!hasReferenceData)('phones and words have the names of the symbol tables beside the model', () => {
  const [kaldiModel, lattices] = ['final.mdl', 'lat.100.ark.gz'].map((name) =>
    referenceFile('an4/kaldi', name),
  )
  const source = openLatticeSource({ kaldiModel, lattices })
  const names = [...source.hmm.unitNames, ...source.loadLabelled(source.keys[0]).wordNames]
  expect(names.filter((name) => /^(phone|word)\d|_[BIES]$/.test(name))).toEqual([])
  expect(source.hmm.phoneOfSenone.map((name) => name.toLowerCase())).toEqual(
    expect.arrayContaining(['sil', 'ah']),
  )
})
