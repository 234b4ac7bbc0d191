import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, it } from 'vitest'
import { readArpa } from '../../electron/engine/formats/arpa.ts'
import { readHmmSet } from '../../electron/engine/formats/cntk/hmm-set.ts'
import { readSymlist } from '../../electron/engine/formats/cntk/lattice-archive.ts'
import { writeLatticeArchive } from '../../electron/engine/formats/cntk/lattice-writer.ts'
import { frameClasses, readMlf } from '../../electron/engine/formats/htk/mlf.ts'
import { readSlf, writeSlf } from '../../electron/engine/formats/htk/slf.ts'
import { inspectFile } from '../../electron/engine/formats/inspect.ts'
import { kaldiIntVectors } from '../../electron/engine/formats/kaldi/int-vectors.ts'
import { openKaldiLattices } from '../../electron/engine/formats/kaldi/lattice.ts'
import { readTransitionModel } from '../../electron/engine/formats/kaldi/transition-model.ts'
import { readLabelList } from '../../electron/engine/formats/label-list.ts'
import { openWordLattices } from '../../electron/engine/formats/lattice-files.ts'
import { loadMatrix } from '../../electron/engine/formats/matrix-files.ts'
import { requireMatrices } from '../../electron/engine/formats/testing/matrices.ts'
import { kaldiArchiveWriter } from '../../electron/engine/formats/matrix-writer.ts'
import { latticeworkJson } from '../support/cli.ts'
import { hasReferenceData, referenceFile } from '../support/reference-data.ts'
import { scratchFolders } from '../support/scratch.ts'

const newFolder = scratchFolders()
const sameBytes = (a, b) => fs.readFileSync(a).equals(fs.readFileSync(b))

/** Each arc as text, with physical units, in an order that does not depend on the file. */
function arcsOf(lattice, { unitIds }) {
  const arcs = Array.from(lattice.arcFrom, (from, arc) => {
    const span = [lattice.arcUnitStart[arc], lattice.arcUnitStart[arc + 1]]
    const units = lattice.units.slice(...span).map((unit) => unitIds.get(lattice.unitNames[unit]))
    const times = [from, lattice.arcTo[arc]].map((node) => `${node}@${lattice.nodeFrames[node]}`)
    return `${times} ${lattice.arcLm[arc] + 0} ${lattice.arcAcoustic[arc] + 0} ${units} ${lattice.unitFrames.slice(...span)}`
  })
  return arcs.sort()
}

describe.skipIf(!hasReferenceData).each(['tiny', 'silence', 'tee-prons', 'scales-noref', 'mid', 'an4'])(
  'the lattices of the case %s',
  (name) => {
    const file = (member) => referenceFile('golden/lattice', name, member)
    const model = () =>
      readHmmSet({
        states: file('state.list'),
        tying: file('model.overalltying'),
        transitions: file('model.transprob'),
      })

    it('are the same as SLF and in each version of archive', () => {
      const hmm = model()
      const read = (location) =>
        Object.fromEntries(openWordLattices(location).map((e) => [e.key, arcsOf(e.load(), hmm)]))
      const fromSlf = read(file('lat'))
      expect(read(file('den.lats.toc'))).toEqual(fromSlf)
      if (fs.existsSync(file('den.v1.lats'))) expect(read(file('den.v1.lats.toc'))).toEqual(fromSlf)
    })

    it('are written as CNTK’s own writer writes them, byte for byte', () => {
      const out = path.join(newFolder(), 'den.lats')
      const lattices = openWordLattices(file('den.lats.toc')).map(({ key }) => [
        key,
        readSlf(file(`lat/${key}.lat`)),
      ])
      writeLatticeArchive(out, lattices, readSymlist(file('den.lats.symlist')))
      for (const suffix of ['', '.toc', '.symlist'])
        expect(sameBytes(out + suffix, file(`den.lats${suffix}`)), suffix).toBe(true)
    })

    it('survive being written as SLF', () => {
      const out = path.join(newFolder(), 'copy.lat.gz')
      for (const { load } of openWordLattices(file('lat'))) {
        writeSlf(out, load())
        expect(readSlf(out)).toEqual(load())
      }
    })
  },
)

describe.skipIf(!hasReferenceData)('AN4', () => {
  it('has all its lattices read from the archive, and written back byte for byte', () => {
    const archive = referenceFile('an4/cntk/den.lats')
    const out = path.join(newFolder(), 'den.lats')
    latticeworkJson(['convert', `${archive}.toc`, out, '--symlist', `${archive}.symlist`])
    expect(sameBytes(out, archive)).toBe(true)
    expect(inspectFile(out)).toMatchObject({ utterances: 818, nodes: 336058, arcs: 1043390, frames: 219764 })
  }, 120_000)

  it('has the same states in Kaldi’s alignments as in the MLF', () => {
    const { pdfOf } = readTransitionModel(referenceFile('an4/kaldi/final.mdl'))
    const states = readLabelList(referenceFile('an4/htk/state.list'))
    const alignments = new Map(
      Array.from(kaldiIntVectors(referenceFile('an4/kaldi/ali.ark.gz')), (v) => [v.key, v.values]),
    )
    const entries = readMlf(referenceFile('an4/htk/dev.mlf'))
    expect([alignments.size, entries.length]).toEqual([948, 130])
    for (const entry of entries)
      expect(alignments.get(entry.key).map((id) => pdfOf[id])).toEqual(frameClasses(entry, states))
  })

  it('has a language model with free text before its data', () => {
    const { words, orders } = readArpa(referenceFile('an4/an4.arpa'))
    expect(words).toContain('TWELVTH')
    expect(Array.from(orders[1].words, (id) => words[id])).toEqual(['<s>', '</s>'])
  })
})

describe.skipIf(!hasReferenceData)('Kaldi’s own files', () => {
  const file = (name) => referenceFile('golden/kaldi', name)
  const expected = () => JSON.parse(fs.readFileSync(file('expected.json'), 'utf8'))
  const matrices = (name) =>
    new Map(requireMatrices(file(name)).map((entry) => [entry.key, loadMatrix(entry)]))
  const largestDifference = (a, b) =>
    a.data.reduce((most, value, at) => Math.max(most, Math.abs(value - b.data[at])), 0)

  it('reads an archive and its list alike, and writes the archive back byte for byte', () => {
    const out = path.join(newFolder(), 'loglik.ark')
    const writer = kaldiArchiveWriter(out)
    for (const [key, matrix] of matrices('loglik.scp')) writer.add(key, matrix)
    writer.commit()
    expect(sameBytes(out, file('loglik.ark'))).toBe(true)
    expect(inspectFile(file('loglik.ark'))).toMatchObject({
      format: 'kaldi-matrices',
      utterances: 5,
      dim: 344,
    })
  })

  it('reads text and the three compressed forms', () => {
    const { key, compressed } = expected().single
    const exact = matrices('loglik.ark').get(key)
    expect(largestDifference(matrices('one.loglik.txt').get(key), exact)).toBeLessThan(1e-5)
    for (const [name, want] of Object.entries(compressed)) {
      const matrix = matrices(name).get(key)
      expect(matrix.data.reduce((total, value) => total + value, 0) / want.sum, name).toBeCloseTo(1, 6)
      expect(largestDifference(matrix, exact), name).toBeCloseTo(want.maxAbsErrorAgainstLoglik, 5)
      want.row10Columns0To4.forEach((value, col) =>
        expect(matrix.data[10 * matrix.cols + col]).toBeCloseTo(value, 5),
      )
    }
  })

  it('reads the transition model alike as text and binary', () => {
    const { logProbs: fromText, ...text } = readTransitionModel(file('trans.mdl'))
    const { logProbs: fromBinary, ...binary } = readTransitionModel(referenceFile('an4/kaldi/final.mdl'))
    expect(text).toEqual(binary)
    expect(text.pdfs).toBe(expected().pdfs)
    expect(largestDifference({ data: fromText }, { data: fromBinary })).toBeLessThan(1e-6)
  })

  it('gives Kaldi’s total when each lattice is rescored', () => {
    const { pdfOf } = readTransitionModel(file('trans.mdl'))
    const scores = matrices('loglik.ark')
    const entries = [...openKaldiLattices(file('lat.ark')), ...openKaldiLattices(file('one.lat.txt'))]
    expect(entries).toHaveLength(6)
    for (const { key, load } of entries) {
      const { nodeFrames, arcFrom, arcTo, arcGraphCost, arcIdStart, transitionIds, stored } = load()
      const { data, cols } = scores.get(key)
      const mass = Array.from(nodeFrames, (_, node) => Number(node === 0))
      arcFrom.forEach((from, arc) => {
        const ids = transitionIds.subarray(arcIdStart[arc], arcIdStart[arc + 1])
        const acoustic = ids.reduce(
          (total, id, step) => total + data[(nodeFrames[from] + step) * cols + pdfOf[id]],
          0,
        )
        mass[arcTo[arc]] += mass[from] * Math.exp(0.1 * acoustic - arcGraphCost[arc])
      })
      const want = expected().utterances[key]
      expect([nodeFrames.at(-1), stored.arcs]).toEqual([want.frames, want.latticeArcs])
      expect(Math.abs(Math.log(mass.at(-1)) - want.totalLogLik)).toBeLessThan(3e-4)
    }
  })
})
