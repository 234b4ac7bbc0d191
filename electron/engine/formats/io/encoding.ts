// Bytes to text. A file is in UTF-8 unless it has a byte order mark or the user has named its encoding; nothing is
// guessed. An encoding is declared for paths, so that it reaches every reader and none of our own files.
import path from 'node:path'
import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads'
import { InputError, type Place } from '../../schema/errors.ts'

/** Who may overrule whom, weakest first. Our own files, jobs and run folders, are always UTF-8. */
const authorities = ['job', 'flag', 'own'] as const
type Declarations = Map<string, { readonly encoding: string; readonly rank: number }>

/** A thread starts with a copy of its parent's. */
const sharedAs = 'latticework/encodings'
const declared = new Map(getEnvironmentData(sharedAs) as Declarations | undefined)
setEnvironmentData(sharedAs, declared)

/** For these files, and all in these folders. */
export function declareEncoding(
  paths: Iterable<string>,
  by: (typeof authorities)[number],
  encoding = 'utf-8',
): void {
  const rank = authorities.indexOf(by)
  for (const written of paths) {
    const place = path.resolve(written)
    if (rank >= (declared.get(place)?.rank ?? 0)) declared.set(place, { encoding, rank })
  }
}

/** For all that a job's corpus names but the corrections, which we wrote. */
export function declareCorpusEncoding(corpus: {
  readonly encoding?: string
  readonly corrections?: string
}): void {
  const pathsIn = (value: unknown): string[] => {
    if (typeof value === 'object' && value) return Object.values(value).flatMap(pathsIn)
    return typeof value === 'string' && path.isAbsolute(value) ? [value] : []
  }
  declareEncoding(pathsIn({ ...corpus, corrections: undefined }), 'job', corpus.encoding)
}

/** That of the file, or of the nearest folder above it that has one, by its standard name. */
export function declaredEncoding(file: string): string {
  for (
    let place = path.resolve(file), inner = '';
    place !== inner;
    inner = place, place = path.dirname(place)
  ) {
    const found = declared.get(place)
    if (found) return new TextDecoder(found.encoding).encoding
  }
  return 'utf-8'
}

/** The text before the first byte that is not valid. */
function validStart(bytes: Uint8Array, encoding: string): string {
  let text = ''
  for (let [good, bad] = [0, bytes.length + 1]; bad - good > 1;) {
    const middle = (good + bad) >>> 1
    try {
      text = new TextDecoder(encoding, { fatal: true }).decode(bytes.subarray(0, middle), { stream: true })
      good = middle
    } catch {
      bad = middle
    }
  }
  return text
}

/** `start` is where the bytes begin: with a line, the error gives the line at fault. */
export function decodeText(bytes: Uint8Array, start: Place, encoding = declaredEncoding(start.file)): string {
  const decoder = new TextDecoder(encoding, { fatal: true })
  try {
    // Unless it streams, Node 20 reads windows-1252 as ISO 8859-1.
    return encoding === 'utf-8'
      ? decoder.decode(bytes)
      : decoder.decode(bytes, { stream: true }) + decoder.decode()
  } catch {
    const line = start.line && start.line + (validStart(bytes, encoding).match(/\r\n?|\n/g)?.length ?? 0)
    throw new InputError(
      `this is not valid ${encoding.toUpperCase()}. Save the file as UTF-8, or name its encoding, such as ` +
        'windows-1252: with --encoding, or corpus.encoding in a job.',
      { ...start, line },
    )
  }
}
