import fs from 'node:fs'
import { describe, expect, it } from 'vitest'
import { readArpa } from './arpa.ts'
import { readHmmSet, writeHmmSet } from './cntk/hmm-set.ts'
import { readStatistics, writeStatistics } from './cntk/statistics.ts'
import { formatCsvRow } from './csv.ts'
import { readSafetensors, writeSafetensors } from './safetensors.ts'
import { bytes, float32, int64, rowsOf, testFolders } from './testing/files.ts'
import { textSamples } from './testing/samples.ts'
import { readTranscripts, writeTranscripts } from './transcripts.ts'

const { at, put } = testFolders()()
const sample = (name, from = '', to = '') =>
  textSamples[name][1](put('x', textSamples[name][0].replace(from, to)))

describe('clean files', () => {
  it('ARPA gives natural logs, and can stop after the words', () => {
    const { words, orders } = sample('ARPA')
    expect(words).toEqual(['<s>', 'é'])
    expect(orders[0].backoffs).toEqual(Float32Array.of(-0.5 * Math.LN10, 0))
    expect(orders[1]).toMatchObject({ words: Int32Array.of(0, 1), logProbs: Float32Array.of(-3 * Math.LN10) })
    expect(readArpa(at('x'), 1).orders).toHaveLength(1)
  })

  it('an HMM set joins aliases into one physical unit, and is written back', () => {
    const hmm = sample('tying')
    expect([...hmm.unitIds]).toEqual([
      ['é', 0],
      ['b', 0],
      ['sp', 1],
    ])
    expect(hmm.units[1]).toEqual({ name: 'sp', topology: 1, senones: [2] })
    const files = { states: at('s'), tying: at('u'), transitions: at('t') }
    writeHmmSet(files, hmm)
    expect(readHmmSet(files)).toEqual(hmm)
  })

  it('a symbol table is ordered by its numbers, and targets by the label list', () => {
    expect(sample('symbol table').names).toEqual(['<eps>', 'b', 'é'])
    expect(rowsOf(sample('label targets'))).toEqual([
      [0, 1],
      [1, 0],
      [1, 1],
    ])
  })

  it('labels as text keep their boundaries', () => {
    expect(sample('labels as text')).toEqual([
      { key: '0', classes: Int32Array.of(5, 5), boundaries: Int32Array.of(0) },
      { key: '1', classes: Int32Array.of(7), boundaries: Int32Array.of(0) },
    ])
  })

  it('transcripts may be empty or very long, and statistics are exact', () => {
    const transcripts = [
      { key: '__proto__', words: [] },
      { key: 'u', words: Array(20_000).fill('<b>') },
    ]
    writeTranscripts(at('text'), transcripts)
    expect(readTranscripts(at('text'))).toMatchObject(transcripts)
    writeStatistics(at('mean'), [1 / 3, 1e-300])
    expect([...readStatistics(at('mean'))]).toEqual([1 / 3, 1e-300])
  })
})

it.each([
  ['ARPA', '-3 <s> é\n\\end\\\n', '', /ends after 2 of its 3 n-grams/],
  ['ARPA', '-3 <s> é', '-3 <s> x', /x:9: "x" is not among the 1-grams/],
  ['ARPA', '-2 é', '-2 <s>', /x:7: "<s>" is a duplicate/],
  ['label list', 'b', 'sil', /x:3: duplicate label "sil"/],
  ['symbol table', '2', '7', /x:2: .* at most 2/],
  ['transcripts', 'u3', 'u1', /x:3: duplicate key "u1"/],
  ['tying', 'b T1', 'é T1', /x:2: duplicate unit/],
  ['tying', 'Tsp', 'T9', /x:3: the topology "T9"/],
  ['tying', 'sil_s2', 'sil_s9', /x:3: the senone "sil_s9"/],
  ['tying', 'sil_s2', 'sil_s2 a_s2', /x:3: expected 1 senones/],
  ['transitions', '1 0 ', '1 ', /x:1: expected 4 probabilities/],
  ['label targets', 'a_s3', 'other', /x:2: expected "a_s3"/],
  ['label targets', '10', '100', /x:2: expected 2 bits/],
  ['label targets', 'sil_s2 11\n', '', /maps 2 labels/],
  ['statistics', '0.5', '0,5', /x:1: expected a finite number, found "0,5"/],
  ['CTM', '0.12', '-0.12', /x:3: /],
])('%s is refused when %j becomes %j', (name, from, to, message) =>
  expect(() => sample(name, from, to)).toThrow(message),
)

it('CSV quotes text and defuses formulas, but leaves numbers alone', () => {
  const rows = [
    ['=1+1', -2.5],
    ['a,"b"\nc', null],
    [' @x', true],
    ['<b>', 0],
  ]
  expect([['key', 'value'], ...rows].map(formatCsvRow).join('')).toBe(
    `key,value\n'=1+1,-2.5\n"a,""b""\nc",\n' @x,true\n<b>,0\n`,
  )
})

describe('safetensors', () => {
  it('keeps tensors and metadata, with the values aligned', () => {
    const tensors = new Map([
      ['__proto__', { shape: [1], data: Float32Array.of(1.5) }],
      ['é', { shape: [1, 2], data: Float64Array.of(1 / 3, NaN) }],
      ['empty', { shape: [0, 4], data: new Float32Array(0) }],
    ])
    writeSafetensors(at('w'), { tensors, metadata: { step: '7' } })
    expect(readSafetensors(at('w'))).toEqual({ tensors, metadata: { step: '7' } })
    expect(fs.readFileSync(at('w')).readUInt32LE(0) % 8).toBe(0)
  })

  it.each([
    [{ dtype: 'F32', shape: [2 ** 28], data_offsets: [0, 2 ** 30] }, /promises more/],
    [{ dtype: 'F32', shape: [2], data_offsets: [0, 4] }, /does not fit its shape/],
    [{ dtype: 'BF16', shape: [2], data_offsets: [0, 4] }, /F32 or F64/],
  ])('refuses %j', (tensor, message) => {
    const header = JSON.stringify({ w: tensor })
    expect(() => readSafetensors(put('w', bytes(int64(header.length), header, float32(1))))).toThrow(message)
  })
})
