import { declareCorpusEncoding, declareEncoding } from './encoding.ts'
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import zlib from 'node:zlib'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { testFolders } from '../testing/files.ts'
import { withSource } from './bytes.ts'
import { keyOfSafeFileName, resolveListedPath, safeFileName, withoutExtension } from './paths.ts'
import { formatFloat32, readLines, readText } from './text.ts'
import { writeFileAtomically } from './write.ts'

const newFolder = testFolders()

describe('opening a file', () => {
  const { folder, at, put } = newFolder()
  const open = (file) => withSource(file, ({ size }) => size)

  it('names what is missing, or is a folder', () => {
    expect(() => open(at('absent'))).toThrow(/absent: no such file/)
    expect(() => open(folder)).toThrow(/is a folder/)
  })

  it.skipIf(process.platform === 'win32')('does not wait on a named pipe', () => {
    execFileSync('mkfifo', [at('pipe')])
    expect(() => open(at('pipe'))).toThrow(/is a pipe or device/)
  })

  it('refuses gzip that is cut short, or expands past the limit', () => {
    const mebibyte = zlib.gzipSync(Buffer.alloc(2 ** 20))
    expect(() => open(put('short.gz', mebibyte.subarray(0, 100)))).toThrow(/gzip data is damaged/)
    expect(() => open(put('bomb.gz', Buffer.concat(Array(1000).fill(mebibyte))))).toThrow(/limit of 256 MiB/)
  })

  it('sees a gzip file that was replaced', () => {
    for (const text of ['old', 'newer']) {
      writeFileAtomically(at('kept.gz'), text)
      expect(withSource(at('kept.gz'), ({ size }) => size)).toBe(text.length)
    }
  })
})

describe('text', () => {
  const { put } = newFolder()

  it.each(['\n', '\r\n', '\r'])('numbers lines across blocks when they end in %j', (ending) => {
    const rows = Array.from({ length: 150_000 }, (_, row) => (row % 7 ? `é${row}` : ''))
    const lines = [...readLines(put('long.txt', rows.join(ending).normalize('NFD') + ending.repeat(900_000)))]
    expect(lines).toHaveLength(rows.filter(Boolean).length)
    expect(lines.filter(({ line, text }) => rows[line - 1] !== text)).toEqual([])
  })

  it('names the line of a byte that is not valid, however far in', () => {
    const file = put(
      'bad.txt',
      Buffer.concat([Buffer.from('да \ufffd\r\n'.repeat(150_000)), Buffer.of(0x69, 0x92, 10)]),
    )
    for (const read of [readText, (file) => [...readLines(file)]])
      expect(() => read(file)).toThrow(/bad.txt:150001: this is not valid UTF-8.*--encoding/)
    expect(() => readText(put('odd.txt', Buffer.from('\ufeffa\nb', 'utf16le').subarray(0, -1)))).toThrow(
      /odd.txt:2: .*UTF-16/,
    )
  })

  it('takes the encoding that is declared for a folder, but not over a byte order mark or in a run', () => {
    const { at, put } = newFolder()
    const legacy = put('old/a.txt', Buffer.from('it\x92s \xe9', 'latin1'))
    const [marked, ours] = [put('old/b.txt', '\ufeffé'), put('old/run/text', 'é')]
    declareEncoding([at('old/run')], 'own')
    declareCorpusEncoding({ train: at('old'), encoding: 'latin1' })
    expect([legacy, marked, ours].map((file) => readText(file))).toEqual(['it’s é', 'é', 'é'])
    declareCorpusEncoding({ train: at('old') })
    expect(() => readText(legacy)).toThrow(/a.txt:1: /)
  })

  it('refuses binary data, and a line past the limit', () => {
    expect(() => readText(put('binary', 'ab\0'))).toThrow(/binary, byte 2: holds binary data/)
    expect(() => [...readLines(put('wide', `a\n${'b'.repeat(17 << 20)}\n`))]).toThrow(/wide:2: .* 16 MiB/)
  })

  it('prints any float32 so that it reads back', () => {
    fc.assert(
      fc.property(fc.float(), (value) => Object.is(Math.fround(Number(formatFloat32(value))), value)),
      { seed: 1 },
    )
    expect(formatFloat32(Math.fround(0.1))).toBe('0.1')
  })
})

describe('listed paths', () => {
  const { folder, at, put } = newFolder()
  const list = at('lists/train.scp')
  const target = put('lists/my données/u.MFC'.normalize('NFD'), '')

  it.each([
    'my données/u.MFC',
    'my données\\u.MFC',
    '.../my données/u.MFC',
    '...\\my données\\u.MFC',
    'my données/u.mfc',
    path.relative('.', target),
  ])('finds %s', (written) => {
    expect(fs.statSync(resolveListedPath(written, list)).ino).toBe(fs.statSync(target).ino)
  })

  it('tries the working folder first', () => {
    put('lists/package.json', '')
    expect(resolveListedPath('package.json', list)).toBe(path.resolve('package.json'))
  })

  it('joins a prefix in front', () => {
    expect(resolveListedPath('a/u.mfc', list, { prefix: `${folder}\\data\\` })).toBe(at('data/a/u.mfc'))
  })

  it('takes only a last part’s dot for an extension', () => {
    expect(['d.x/u', 'a.b.mfc', 'u'].map(withoutExtension)).toEqual(['d.x/u', 'a.b', 'u'])
  })
})

describe('file names for keys', () => {
  it('encodes only what is unsafe', () => {
    const keys = ['an4-é b_1.x', '../up', '<b>', '{a|b}', '=1+1', '..', 'NUL', '50%', '__proto__']
    const names = [
      'an4-é b_1.x',
      '%2E.%2Fup',
      '%3Cb%3E',
      '{a%7Cb}',
      '=1+1',
      '%2E%2E',
      '%4EUL',
      '50%25',
      '__proto__',
    ]
    expect(keys.map(safeFileName)).toEqual(names)
  })

  it('stays in its folder, and gives the key back', () => {
    const keys = fc.string({ unit: fc.constantFrom(...'./\\%2F:é \0'), minLength: 1 })
    const staysAndReturns = (key) =>
      path.dirname(path.join('/out', safeFileName(key))) === path.normalize('/out') &&
      keyOfSafeFileName(safeFileName(key)) === key
    fc.assert(fc.property(keys, staysAndReturns), { seed: 1 })
  })

  it('shortens long keys without confusing them', () => {
    const [a, b] = ['a', 'b'].map((end) => safeFileName('𠀀'.repeat(200) + end))
    expect(a).not.toBe(b)
    expect(Buffer.byteLength(a)).toBeLessThanOrEqual(200)
  })
})

it('leaves the old file, and no other, when a write fails', () => {
  const { folder, put } = newFolder()
  const file = put('out.txt', 'old')
  function* parts() {
    yield 'new'
    throw new Error('interrupted')
  }
  expect(() => writeFileAtomically(file, parts())).toThrow('interrupted')
  expect([fs.readdirSync(folder), readText(file)]).toEqual([['out.txt'], 'old'])
})
