import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'

export function statOf(file: string): fs.Stats | undefined {
  try {
    return fs.statSync(file, { throwIfNoEntry: false })
  } catch {
    return undefined // Too long, under a file, or holding a zero byte: not there either way.
  }
}

export const isFile = (file: string): boolean => statOf(file)?.isFile() ?? false
export const isFolder = (file: string): boolean => statOf(file)?.isDirectory() ?? false

export const withForwardSlashes = (text: string): string => text.replaceAll('\\', '/')

/** The extension is a last dot and what follows, if no `/`, `\` or `:` follows. */
export function withoutExtension(name: string): string {
  const dot = name.lastIndexOf('.')
  return dot <= 0 || /[/\\:]/.test(name.slice(dot)) ? name : name.slice(0, dot)
}

/** In lower case, with its dot, and looking past `.gz`. */
export function extensionOf(file: string): string {
  return path.extname(file.replace(/\.gz$/i, '')).toLowerCase()
}

/** The key of a file that holds one utterance: its name without folder, extension or `.gz`. */
export function keyOfFile(file: string): string {
  return withoutExtension(path.basename(file).replace(/\.gz$/i, '')).normalize('NFC')
}

function spellings(file: string): string[] {
  const stem = withoutExtension(file)
  const extension = file.slice(stem.length)
  const cases = [file, stem + extension.toLowerCase(), stem + extension.toUpperCase()]
  return [...new Set(cases.flatMap((name) => [name, name.normalize('NFC'), name.normalize('NFD')]))]
}

/** The first of `candidates` that exists, allowing for the other Unicode form and the other case of the extension. */
function firstExisting(candidates: readonly string[]): string | undefined {
  const exists = (file: string): boolean => statOf(file) !== undefined
  return candidates.find(exists) ?? candidates.flatMap(spellings).find(exists)
}

export interface PathOptions {
  /** Joined in front of every path, as CNTK's `prefixPathInSCP` and `prefixPathInToc` are. */
  readonly prefix?: string
  /** Where relative paths are tried, in order. Default: the working folder, then the list's own. */
  readonly folders?: readonly string[]
}

/**
 * The absolute path that `written` means in the list `listFile`. `...` stands for the list's folder.
 * If no such file exists, gives the first place tried, so that opening it names that place.
 */
export function resolveListedPath(written: string, listFile: string, options: PathOptions = {}): string {
  const listFolder = path.dirname(path.resolve(listFile))
  const { prefix, folders = [process.cwd(), listFolder] } = options
  const candidates = [...new Set([withForwardSlashes(written), written])].flatMap((name) => {
    const full = prefix
      ? `${withForwardSlashes(prefix)}/${name.replace(/^\.\.\.\//, '')}`
      : name.replace(/^\.\.\.(?=\/)/, () => listFolder)
    return folders.map((folder) => path.resolve(folder, full))
  })
  return firstExisting(candidates) ?? candidates[0]
}

/** `resolveListedPath` for a whole list, in which many lines name the same archive. */
export function listedPathResolver(listFile: string, options?: PathOptions): (written: string) => string {
  const resolved = new Map<string, string>()
  return (written) => {
    const file = resolved.get(written) ?? resolveListedPath(written, listFile, options)
    resolved.set(written, file)
    return file
  }
}

/** Splits `alias=path`; a bare path is its own alias. Both may hold `=`, so the reading that names a file wins. */
export function splitAlias(
  text: string,
  resolve: (written: string) => string,
): [alias: string, path: string] {
  const readings: [string, string][] = []
  for (let at = text.indexOf('=', 1); at > 0 && readings.length < 8; at = text.indexOf('=', at + 1)) {
    readings.push([text.slice(0, at).trim(), text.slice(at + 1).trim()])
  }
  if (readings.length === 0) return [text, text]
  return (
    [...readings, [text, text] as [string, string]].find(([, path]) => isFile(resolve(path))) ?? readings[0]
  )
}

const percentEncode = (text: string): string =>
  [...Buffer.from(text)].map((byte) => `%${byte.toString(16).toUpperCase().padStart(2, '0')}`).join('')

/** Leaves room for an extension and a temporary suffix within the usual 255 bytes. */
const longestNameBytes = 200

/** A file name for a key, safe on Linux, macOS and Windows. Different keys get different names. Add the extension. */
export function safeFileName(key: string): string {
  if (key === '') return '%'
  const name = key
    .replace(/[\p{Cc}/\\:*?"<>|%]|^\.|[. ]$/gu, percentEncode)
    .replace(/^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))./i, percentEncode)
  if (Buffer.byteLength(name) <= longestNameBytes) return name
  const digest = createHash('sha256').update(key).digest('hex').slice(0, 16)
  return `${[...name].slice(0, 44).join('')}%~${digest}`
}

/** Whether `safeFileName` had to cut the key. */
export const isCutName = (name: string): boolean => /%~[0-9a-f]{16}$/.test(name)

/** Undoes `safeFileName`, except for a key that was too long to be kept whole. */
export function keyOfSafeFileName(name: string): string {
  return name.replace(/(%[0-9A-F]{2})+/g, (run) => Buffer.from(run.replaceAll('%', ''), 'hex').toString())
}
