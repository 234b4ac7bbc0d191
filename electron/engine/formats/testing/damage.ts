import fc from 'fast-check'
import { int32 } from './files.ts'

const awkwardText = [
  '',
  '-1',
  '0',
  '1e999',
  'nan',
  '99999999999',
  '2147483647',
  '__proto__',
  'constructor',
  '\n',
  ' ',
  '\0',
]
const awkwardJson = ['null', 'true', '[]', '{}', '""', '"__proto__"', '"../x"', '0.5', '1e300', '30000000']
const marks = [...'"\'\\[](){}=:,;$*|#.']
const awkwardBytes = fc.oneof(
  fc.constantFrom(...awkwardText, ...marks).map((text) => Buffer.from(text)),
  fc.constantFrom(-1, 0, 1, 2, 2 ** 31 - 1, -(2 ** 31), 2 ** 24, 0x7fc00000).map((value) => int32(value)),
  fc.uint8Array({ maxLength: 6 }),
)

/** A clean file after a few edits: bytes overwritten, inserted, removed or repeated, a field changed, or the end cut off. */
export function damagedCopies(clean) {
  const edit = fc.record({
    kind: fc.constantFrom('overwrite', 'overwrite', 'insert', 'remove', 'repeat', 'cut', 'field', 'field'),
    at: fc.noBias(fc.nat(clean.length)),
    length: fc.integer({ min: 1, max: 40 }),
    filler: awkwardBytes,
    value: fc.constantFrom(...awkwardText, ...awkwardJson),
  })
  const apply = (content, { kind, at, length, filler, value }) => {
    if (kind === 'field') {
      const rest = content.toString('latin1', at).replace(/"[^"\n]*"|[\w.-]+/, value)
      return Buffer.concat([content.subarray(0, at), Buffer.from(rest, 'latin1')])
    }
    const [middle, resume] = {
      overwrite: [filler, at + filler.length],
      insert: [filler, at],
      remove: [Buffer.alloc(0), at + length],
      repeat: [content.subarray(at, at + length), at],
      cut: [Buffer.alloc(0), content.length],
    }[kind]
    return Buffer.concat([content.subarray(0, at), middle, content.subarray(resume)])
  }
  return fc.array(edit, { minLength: 1, maxLength: 3 }).map((edits) => edits.reduce(apply, clean))
}

/** e2e/bench/fuzz.js searches for longer. */
export const fuzzing = { seed: 20, numRuns: 300 }

/** Runs `read`, which may refuse its input but must not fail in any other way. */
export function valueOrRefusal(read) {
  try {
    read()
  } catch (error) {
    if (error.name !== 'InputError') throw error
  }
}
