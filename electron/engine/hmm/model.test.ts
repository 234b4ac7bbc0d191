import path from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolders } from '../../../e2e/support/scratch.ts'
import { readHmmSet } from '../formats/cntk/hmm-set.ts'
import { hmmFilesIn, parseHmmModel, readHmmModel, writeHmmModel } from './files.ts'
import { HmmModel } from './model.ts'
import { phoneSetOf } from './phones.ts'
import { monophones } from './topologies.ts'
import { wordInternalHmms } from './word-internal.ts'

const scratchFolder = scratchFolders()

const statesOf = (hmm, ...context) => {
  const [left, phone, right] = context.map((name) => hmm.phoneId(name) ?? hmm.edge)
  return hmm.units[hmm.unitOf(left, phone, right)].classes.map((id) => hmm.classNames[id]).join(' ')
}

test('the states of a version 1 run keep their numbers and their contexts', () => {
  const names = 'sil_s2 sil_s3 sil_s4 a_s2 #-a_s2 a_s3 t-s-a+#_s3 a_s4 a+t-s_s4 t-s_s2 t-s_s3 t-s_s4'.split(
    ' ',
  )
  const hmm = wordInternalHmms(names, 'state.list')
  expect(hmm.classNames).toEqual(names)
  expect(hmm.phones).toEqual(['sil', 'a', 't-s'])
  expect(statesOf(hmm, '#', 'a', 't-s')).toBe('#-a_s2 a_s3 a+t-s_s4')
  expect(statesOf(hmm, 't-s', 'a', '#')).toBe('a_s2 t-s-a+#_s3 a_s4')
  expect(statesOf(hmm, 'sil', 'a', 'a')).toBe('a_s2 a_s3 a_s4')
  expect(() => wordInternalHmms([...names, 'x-a_s2'], 'state.list')).toThrow(/"x-a_s2" belongs to no phone/)
})

test('stress and the case of fillers make no phone of their own, but tones do', () => {
  const hmm = monophones(phoneSetOf(['AH0', 'AH1', 'SPN', 'a1', 'a2']))
  expect(hmm.phones).toEqual(['sil', 'spn', 'AH', 'a1', 'a2'])
  expect(['AH2', 'SIL', 'a3'].map((name) => hmm.phoneId(name))).toEqual([2, 0, undefined])
  expect(monophones(phoneSetOf(['eh', 'p'])).phoneId('EH1')).toBe(2)
  expect(monophones(phoneSetOf(['S', 't'])).phoneId('s')).toBeUndefined()
})

test('HMMs come back from their files, in which every unit has a name of its own', () => {
  const { data } = monophones(['sil', 'a', 'b'], 'chain')
  const afterB = { name: 'a_s2_1', phone: 1, state: 0, lefts: [2] }
  const hmm = new HmmModel({ ...data, classes: [...data.classes, afterB] })
  const folder = scratchFolder()
  writeHmmModel(folder, hmm)
  expect(statesOf(readHmmModel(path.join(folder, 'state.list')), 'b', 'a', 'a')).toBe('a_s2_1 a_s3')
  expect([...readHmmSet(hmmFilesIn(folder)).unitIds.keys()]).toEqual(['sil', 'sil-a', 'b-a', 'b'])
  const lacking = JSON.stringify({ ...data, classes: data.classes.slice(1) })
  expect(() => parseHmmModel(lacking, 'hmm.json')).toThrow(/hmm.json: the HMMs are damaged.*"sil"/)
})
