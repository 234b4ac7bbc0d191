import { describe, expect, it } from 'vitest'
import { latticeworkJson } from '../support/cli.ts'
import { describeGoldenCriteria, expectClose, goldenCases, readJson } from '../support/golden-criteria.ts'
import { hasReferenceData, referenceFile } from '../support/reference-data.ts'
import { scratchFolders } from '../support/scratch.ts'

describeGoldenCriteria('on the CPU', scratchFolders(), { args: ['--device', 'cpu'] })

describe.skipIf(!hasReferenceData)('on the host', () => {
  it.each(goldenCases('beam'))('cross entropy over beam equals Paddle: %s', (name) => {
    const expected = readJson('beam', name, 'case.json').sequences
    const { sequences } = latticeworkJson(['score', 'beam', referenceFile('golden/beam', name, 'case.json')])
    expect(sequences).toHaveLength(expected.length)
    expected.forEach(({ cost, gradients, validExpansions, goldAsExtraPath }, index) => {
      expect(sequences[index]).toMatchObject({ validExpansions, goldAsExtraPath })
      expect(sequences[index].gradients.map((rows) => rows.map((row) => row.length))).toEqual(
        gradients.map((rows) => rows.map((row) => row.length)),
      )
      expectClose(
        [sequences[index].cost, ...sequences[index].gradients.flat(2)],
        [cost, ...gradients.flat(2)],
        1e-9,
      )
    })
  })

  it('scores Kaldi’s text matrix and text lattice with a binary model', () => {
    const file = (part) => referenceFile('golden/kaldi', part)
    const inputs = [
      '--scores',
      file('one.loglik.txt'),
      '--lattices',
      file('one.lat.txt'),
      '--reference',
      file('ali.ark'),
    ]
    const {
      utterances: [result],
    } = latticeworkJson([
      'score',
      'lattice',
      ...inputs,
      '--kaldi-model',
      referenceFile('an4/kaldi/final.mdl'),
    ])
    expectClose(
      [result.logTotal],
      [readJson('kaldi', 'expected.json').utterances[result.key].totalLogLik],
      3e-4,
    )
  })
})
