// Utterance keys: how they are made from names, kept unique, and matched between files.
import { InputError, type Place } from '../schema/errors.ts'
import {
  isCutName,
  keyOfSafeFileName,
  safeFileName,
  withForwardSlashes,
  withoutExtension,
} from './io/paths.ts'
import { detached, quoted } from './io/text.ts'

/** The key of a name in an HTK list or MLF: folders stay, the extension goes. */
export function keyOfName(name: string): string {
  return detached(withoutExtension(withForwardSlashes(name).replace(/\.gz$/i, '')).normalize('NFC'))
}

/** Gives a check to call on each key of a file; it throws at the second use of one. */
export function uniqueKeys(what = 'key'): (key: string, place: Place) => void {
  const firstLines = new Map<string, number | undefined>()
  return (key, place) => {
    if (firstLines.has(key)) {
      const line = firstLines.get(key)
      const first = line === undefined ? '' : ` (first on line ${line})`
      throw new InputError(
        `duplicate ${what} ${quoted(key)}${first}. Remove or rename one of the two.`,
        place,
      )
    }
    firstLines.set(key, place.line)
  }
}

/** `*` stands for any text and `?` for one character. */
export function matchesWildcards(pattern: string, text: string): boolean {
  let inPattern = 0
  let lastStar = -1
  let starEnd = 0
  for (let inText = 0; inText < text.length;) {
    if (pattern[inPattern] === '*') {
      lastStar = inPattern++
      starEnd = inText
    } else if (pattern[inPattern] === '?' || pattern[inPattern] === text[inText]) {
      inPattern++
      inText++
    } else if (lastStar < 0) {
      return false
    } else {
      inPattern = lastStar + 1
      inText = ++starEnd
    }
  }
  return /^\**$/.test(pattern.slice(inPattern))
}

/** `a/b/u` gives `b/u`, then `u`. */
function* shorterKeys(key: string): Generator<string> {
  // No path is this long, and the work grows with the square of the length.
  if (key.length > 4096) return
  for (let slash = key.indexOf('/'); slash >= 0; slash = key.indexOf('/', slash + 1))
    yield key.slice(slash + 1)
}

/**
 * Gives a search for the index in `keys` that belongs to a key from another file, or undefined. In order: the same key;
 * what is left of it in a file's name; the key with fewer folders; the only one that adds folders to it; the first MLF pattern that covers it.
 */
export function keyMatcher(keys: readonly string[]): (key: string) => number | undefined {
  const exact = new Map<string, number>()
  const byEnding = new Map<string, number | undefined>()
  const patterns: number[] = []
  keys.forEach((key, index) => {
    if (!exact.has(key)) exact.set(key, index)
    if (/[*?]/.test(key)) patterns.push(index)
    for (const ending of isCutName(key) ? [] : shorterKeys(key))
      byEnding.set(ending, byEnding.has(ending) ? undefined : index)
  })
  return (key) => {
    const same = exact.get(key) ?? exact.get(keyOfSafeFileName(safeFileName(key)))
    if (same !== undefined) return same
    const forms = [key, ...shorterKeys(key)]
    for (const form of forms) if (exact.has(form)) return exact.get(form)
    return (
      byEnding.get(key) ?? patterns.find((index) => forms.some((form) => matchesWildcards(keys[index], form)))
    )
  }
}
