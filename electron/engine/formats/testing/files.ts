import fs from 'node:fs'
import path from 'node:path'
import { scratchFolders } from '../../../../e2e/support/scratch.ts'

/** Call at the top of a test file. Gives a maker of folders, each with `put(name, content)` and `at(name)`. */
export function testFolders() {
  const newFolder = scratchFolders()
  return () => {
    const folder = newFolder()
    const at = (name) => path.join(folder, name)
    const put = (name, content) => {
      fs.mkdirSync(path.dirname(at(name)), { recursive: true })
      fs.writeFileSync(at(name), content)
      return at(name)
    }
    return { folder, at, put }
  }
}

const bytesOf = (values) => Buffer.from(values.buffer)
export const int32 = (...values) => bytesOf(Int32Array.from(values))
export const uint16 = (...values) => bytesOf(Uint16Array.from(values))
export const int64 = (...values) => bytesOf(BigInt64Array.from(values, BigInt))
export const float32 = (...values) => bytesOf(Float32Array.from(values))
export const float64 = (...values) => bytesOf(Float64Array.from(values))

/** Strings give a byte a character. */
export const bytes = (...parts) =>
  Buffer.concat(
    parts.flat(Infinity).map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : part)),
  )

export const matrixOf = (rows) => ({
  rows: rows.length,
  cols: rows[0].length,
  data: Float32Array.from(rows.flat()),
})

export const rowsOf = ({ rows, cols, data }) =>
  Array.from({ length: rows }, (_, row) => [...data.subarray(row * cols, (row + 1) * cols)])

export function npyFile(descr, shape, values, fortranOrder = 'False') {
  const dict = `{'descr': '${descr}', 'fortran_order': ${fortranOrder}, 'shape': (${shape}), }\n`
  return bytes('\x93NUMPY\x01\0', uint16(dict.length), dict, values)
}
