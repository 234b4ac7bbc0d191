import fs from 'node:fs'
import { afterEach, expect, it, vi } from 'vitest'
import { testFolders } from '../testing/files.ts'
import { guardOutputs, protectInputs, unguarded } from './guard.ts'
import { readText } from './text.ts'
import { writeFileAtomically } from './write.ts'

const { at, put } = testFolders()()
const write = (file, force = false) => guardOutputs({ force }, () => writeFileAtomically(file, 'new'))
afterEach(() => {
  vi.restoreAllMocks()
  vi.unstubAllEnvs()
})

it('replaces its own output until someone edits it, and then only by force', () => {
  write(at('out'))
  write(at('out'))
  put('out', 'checked')
  expect(() => write(at('out'))).toThrow(/out: exists.*--force/)
  expect(readText(at('out'))).toBe('checked')
  write(at('out'), true)
  expect(readText(at('out'))).toBe('new')
})

it('never replaces an input, under any name, also after an await', async () => {
  fs.linkSync(put('in', 'mine'), at('alias'))
  const work = guardOutputs({ force: true }, async () => {
    await Promise.resolve(readText(at('in')))
    unguarded(() => writeFileAtomically(put('ours', 'old'), 'new'))
    writeFileAtomically(at('alias'), 'new')
  })
  await expect(work).rejects.toThrow(/alias: is one of the inputs/)
  expect(['alias', 'ours'].map((name) => readText(at(name)))).toEqual(['mine', 'new'])
})

it('protects all in a folder of inputs, but for its own outputs', () => {
  write(at('run/deep/ours'))
  put('run/deep/part', 'old')
  guardOutputs({ force: true }, () => {
    protectInputs([at('run')])
    writeFileAtomically(at('run/deep/ours'), 'newer')
    expect(() => writeFileAtomically(at('run/deep/part'), 'new')).toThrow(/part: is one of the inputs/)
  })
})

it('removes what a killed write of the same file left, unless that is an input', () => {
  const names = ['a.0123abcd.tmp', 'a.89abcdef.tmp', 'a.mine.tmp', 'b.0123abcd.tmp']
  for (const name of names) put(`left/${name}`, 'half')
  guardOutputs({}, () => writeFileAtomically(at('left/a'), readText(at('left/a.89abcdef.tmp'))))
  expect(fs.readdirSync(at('left')).sort()).toEqual(['a', ...names.slice(1)])
})

it('replaces an output whose writer ended the moment that it appeared', () => {
  const rename = fs.renameSync
  vi.spyOn(fs, 'renameSync').mockImplementationOnce((from, to) => {
    rename(from, to)
    throw new Error('killed')
  })
  expect(() => write(at('just-made'))).toThrow('killed')
  guardOutputs({}, () => writeFileAtomically(at('just-made'), 'newer'))
  expect(readText(at('just-made'))).toBe('newer')
})

it('writes though the record of outputs cannot be kept', () => {
  vi.stubEnv('LATTICEWORK_CACHE', put('not-a-folder', 'x'))
  write(at('unrecorded'))
  expect(() => write(at('unrecorded'))).toThrow(/--force/)
})

const failure = (code) => Object.assign(new Error(code), { code, syscall: 'write' })

it('names the file of a failed write, and leaves the old one', () => {
  put('full/kept', 'old')
  vi.spyOn(fs, 'fsyncSync').mockImplementation(() => {
    throw failure('ENOSPC')
  })
  expect(() => write(at('full/kept'), true)).toThrow(/kept: cannot be written: the disk is full/)
  expect([fs.readdirSync(at('full')), readText(at('full/kept'))]).toEqual([['kept'], 'old'])
  expect(() => write(at('full/kept/under'))).toThrow(/under: cannot be written: a part of its path/)
})

it('on Windows, waits for a reader to let go of the file', () => {
  vi.spyOn(process, 'platform', 'get').mockReturnValue('win32')
  const refuse = () => {
    throw failure('EPERM')
  }
  vi.spyOn(fs, 'renameSync').mockImplementationOnce(refuse).mockImplementationOnce(refuse)
  writeFileAtomically(put('watched', 'old'), 'new')
  expect(readText(at('watched'))).toBe('new')
})
