import type { PreparedUtterance } from './feature-index.ts'

type Heard = Pick<PreparedUtterance, 'sourceKey' | 'file' | 'channel' | 'start' | 'end' | 'digest'>

/** Neighbouring segments of one recording often share a little at their ends. */
const leastSharedPart = 0.5

function sharesSound(a: Heard, b: Heard): boolean {
  if (a.channel !== undefined && b.channel !== undefined && a.channel !== b.channel) return false
  const shared = Math.min(a.end, b.end) - Math.max(a.start, b.start)
  return shared > leastSharedPart * Math.min(a.end - a.start, b.end - b.start)
}

/** Gives a search for the key of the utterance among `others` that has the same samples, or much of the same recording. */
export function overlapFinder(others: readonly Heard[]): (utterance: Heard) => string | undefined {
  const byDigest = new Map(others.map(({ digest, sourceKey }) => [digest, sourceKey]))
  const byFile = new Map<string, Heard[]>()
  for (const other of others)
    byFile
      .set(other.file, byFile.get(other.file) ?? [])
      .get(other.file)
      ?.push(other)
  return (utterance) =>
    byDigest.get(utterance.digest) ??
    byFile.get(utterance.file)?.find((other) => sharesSound(utterance, other))?.sourceKey
}
