import zlib from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { detectFormat } from './detect.ts'
import { testFolders } from './testing/files.ts'
import { binarySamples, contentOf, textSamples } from './testing/samples.ts'

const { folder, put } = testFolders()()

const forms = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  CR: (text) => text.replaceAll('\n', '\r'),
  'no final newline': (text) => text.trimEnd(),
  'blank lines at both ends': (text) => `\n${text}\n \n\n`,
  'trailing spaces': (text) => text.replaceAll('\n', ' \t\n'),
  tabs: (text) => text.replaceAll(' ', '\t'),
  'runs of spaces': (text) => text.replaceAll(' ', '   '),
  'a byte order mark': (text) => `\ufeff${text}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  gzip: (text) => zlib.gzipSync(text),
  'gzip of UTF-16 with CRLF': (text) => zlib.gzipSync(forms['UTF-16'](forms.CRLF(text))),
  'decomposed Unicode': (text) => text.normalize('NFD'),
}

describe.each(Object.entries(textSamples))('%s', (name, [text, read, format]) => {
  // A config's values are paths, which are kept as written.
  const applicable = Object.entries(forms).filter(
    ([form]) => name !== 'config' || form !== 'decomposed Unicode',
  )
  it.each(applicable)('is the same with %s', (_, save) => {
    const clean = read(put('input', text))
    const file = put('input', save(text))
    expect(read(file)).toEqual(clean)
    if (format) expect(detectFormat(file)).toBe(format)
  })
})

describe.each(Object.entries(binarySamples))('%s', (_, [content, read, format]) => {
  const clean = contentOf(content, folder)

  it('is recognised under a wrong extension, and read through gzip', () => {
    const plain = put('plain.TXT', clean)
    const packed = put('packed.wav', zlib.gzipSync(clean))
    expect([detectFormat(plain), detectFormat(packed)]).toEqual([format, format])
    expect(read(packed)).toEqual(read(plain))
  })

  it('is refused by name when truncated', () => {
    expect(() => read(put('short.bin', clean.subarray(0, -15)))).toThrow(/short\.bin, byte \d+: /)
  })
})
