// HTK's strings: bare or in quotes, with \c for a character and \nnn for an octal byte.
import type { Place } from '../../schema/errors.ts'
import { decodeText } from '../io/encoding.ts'
import { splitFields, type TextLine } from '../io/text.ts'

/** Decodes runs of `\nnn`, and `\c`. */
export function unescapeHtk(text: string, place: Place): string {
  if (!text.includes('\\')) return text
  const decode = (run: string): string => {
    if (run.length === 2) return run[1]
    const octets = run.slice(1).split('\\')
    return decodeText(Buffer.from(octets.map((octet) => parseInt(octet, 8))), place)
  }
  return text.replace(/(?:\\[0-3][0-7]{2})+|\\./g, decode).normalize('NFC')
}

const isBlank = (code: number): boolean => code === 32 || code === 9

/** Where the string that begins at `start` ends. A quote that is never closed, as in 'EM, is an ordinary character. */
export function endOfHtkString(text: string, start: number): number {
  const quote = text[start]
  if (quote === '"' || quote === "'") {
    let at = start + 1
    while (at < text.length && text[at] !== quote) at += text[at] === '\\' ? 2 : 1
    if (at < text.length && (at + 1 === text.length || isBlank(text.charCodeAt(at + 1)))) return at + 1
  }
  let at = start
  while (at < text.length && !isBlank(text.charCodeAt(at))) at += text.charCodeAt(at) === 92 ? 2 : 1
  return Math.min(at, text.length)
}

export function decodeHtkString(written: string, place: Place): string {
  const isQuoted = written.length > 2 && /^["']/.test(written) && written.endsWith(written[0])
  return unescapeHtk(isQuoted ? written.slice(1, -1) : written, place)
}

export function splitHtkStrings(line: TextLine): string[] {
  const { text } = line
  if (!/["'\\]/.test(text)) return splitFields(text)
  const strings: string[] = []
  for (let at = 0; at < text.length; at++) {
    if (isBlank(text.charCodeAt(at))) continue
    const end = endOfHtkString(text, at)
    strings.push(decodeHtkString(text.slice(at, end), line))
    at = end
  }
  return strings
}

export const octal = (text: string): string =>
  [...Buffer.from(text)].map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('')

export function quoteHtkString(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replace(/\p{Cc}/gu, octal)}"`
}

/** Quotes only what would not read back bare. */
export function formatHtkString(text: string): string {
  return /^["'#]|[ \\\p{Cc}]|^(\.|\/\/\/)$/u.test(text) ? quoteHtkString(text) : text
}
