// The one ranking, of whatever evidence there is. More evidence never clears an utterance that stood out.
import { leastSuspectScore, type Suspect } from '../../schema/view/suspects.ts'
import type { Finding } from './word-findings.ts'

/** Findings of one kind about one utterance, from several checkpoints, count once: by their mean, and in the middle one's words. */
export function averaged(findings: readonly Finding[]): Finding[] {
  return Array.from(groupedByKey(findings).values(), (own) => {
    own.sort((a, b) => b.score - a.score)
    const speaker =
      own.slice(0, (own.length + 1) >> 1).findLast(({ reasons }) => reasons.length > 0) ?? own[0]
    return { ...speaker, score: own.reduce((sum, { score }) => sum + score, 0) / own.length }
  })
}

export function groupedByKey<Item extends { key: string }>(items: Iterable<Item>): Map<string, Item[]> {
  const groups = new Map<string, Item[]>()
  for (const item of items) if (!groups.get(item.key)?.push(item)) groups.set(item.key, [item])
  return groups
}

/** `findings` holds at most one of each kind for an utterance. Their scores add as the sides of a right angle do. */
export function ranked(findings: readonly Finding[]): Suspect[] {
  const suspects = Array.from(groupedByKey(findings), ([key, own]): Suspect => {
    own.sort((a, b) => b.score - a.score)
    const score = own[0].score > 0 ? Math.hypot(...own.map(({ score }) => Math.max(0, score))) : own[0].score
    const reasons = own.flatMap(({ reasons }) => reasons)
    const { edits, proposal } = own.find(({ edits }) => edits) ?? {}
    return {
      key,
      score,
      standsOut: score >= leastSuspectScore,
      reasons: reasons.length > 0 ? reasons : ['Nothing stands out'],
      edits,
      proposal,
    }
  })
  return suspects.sort((a, b) => b.score - a.score)
}
