import { useState } from 'react'
import {
  type Annotation,
  type AnnotationDocument,
  bundledAligner,
  type Doubt,
} from '../../electron/protocol/index.ts'
import { clamp, type Viewport } from '../drawing/viewport.ts'
import type { Transport } from '../inspector/timeline/use-transport.ts'
import { useCommand } from '../platform/commands.ts'
import { request } from '../platform/requests.ts'
import { attempt } from '../platform/toasts.ts'
import { edit } from './document-store.ts'
import { hasText, indexAt, merge, pairOf, split } from './edits.ts'
import type { Spot } from './interval-track.tsx'
import { piecesAround, withRealigned } from './realigning.ts'

/** Shown on either side of a doubtful place. */
const contextSeconds = 1.2

export interface Editing {
  /** Its index is -1 in a tier that has no points yet. */
  readonly spot?: Spot
  /** The index of the doubtful place on show; -1 for none. */
  readonly doubt: number
  readonly can: Readonly<Record<'split' | 'merge' | 'realign', boolean>>
  readonly isRealigning: boolean
  readonly choose: (tier: number, seconds: number) => void
  /** To a neighbour in time, or to the same time in the tier above or below. */
  readonly step: (by: { readonly tiers?: number; readonly intervals?: number }) => void
  readonly showDoubt: (index: number) => void
}

/** What is chosen in a document, and the commands that act on it. `onAdded` is called when there is a new interval to label. */
export function useEditing(
  { id, annotation, recording, model = bundledAligner }: AnnotationDocument,
  transport: Transport,
  onAdded: () => void,
): Editing {
  // By time, which still means something after an edit or an undo.
  const [place, setPlace] = useState<{ tier: number; seconds: number }>()
  /** `next` is the rank that stepping goes on from once `doubt` has been settled. */
  const [visit, setVisit] = useState<{ doubt?: Doubt; next: number }>({ next: 0 })
  const [isRealigning, setRealigning] = useState(false)
  const { tiers, doubtful } = annotation
  const { selection, limits } = transport
  const spot = place && { tier: place.tier, index: indexAt(tiers[place.tier], place.seconds) }
  const interval = spot && tiers[spot.tier].intervals.at(spot.index)
  const pair = spot && pairOf(annotation, spot.tier)
  const doubt = visit.doubt ? doubtful.indexOf(visit.doubt) : -1
  const can = {
    split: selection !== undefined && tiers.length > 0,
    merge: spot !== undefined && spot.index >= (tiers[spot.tier].points ? 0 : 1),
    realign: pair !== undefined && recording !== undefined,
  }
  const choose = (tier: number, seconds: number): void => setPlace({ tier, seconds })

  const step: Editing['step'] = ({ tiers: down = 0, intervals: right = 0 }) => {
    const tier = clamp((spot?.tier ?? 0) + down, 0, tiers.length - 1)
    const { intervals } = tiers[tier]
    const index = indexAt(tiers[tier], place?.seconds ?? transport.view.start)
    const next = intervals.at(clamp(index + (spot ? right : 0), 0, intervals.length - 1))
    if (!next) return choose(tier, place?.seconds ?? 0)
    choose(tier, right === 0 && place ? place.seconds : (next.start + next.end) / 2)
    transport.select({ start: next.start, end: next.end })
    transport.changeView((view) =>
      next.start >= view.start && next.end <= view.end ? view : viewAround(next, view.end - view.start),
    )
  }

  function viewAround({ start, end }: Viewport, span: number): Viewport {
    const left = clamp((start + end - span) / 2, 0, Math.max(0, limits.length - span))
    return { start: left, end: left + Math.min(span, limits.length) }
  }

  function visitDoubt(all: readonly Doubt[], index: number): void {
    const rank = (index + all.length) % all.length
    const shown = all.at(rank)
    setVisit({ doubt: shown, next: rank || 0 })
    if (!shown) return
    const { start, end } = shown
    choose(
      Math.max(
        0,
        tiers.findLastIndex(({ name }) => name === shown.tier),
      ),
      (start + end) / 2,
    )
    transport.changeView(() => viewAround(shown, end - start + 2 * contextSeconds))
    transport.hear({ start, end })
  }

  async function realign(before: Annotation): Promise<void> {
    if (!pair || !recording || !interval) return
    const stretches = selection && selection.end > selection.start ? [selection] : []
    // A selection elsewhere in the tracks is what the user means, and not the interval that they chose before it.
    if (stretches.every(({ start, end }) => start < interval.end && end > interval.start))
      stretches.push(interval)
    const chosen = {
      start: Math.min(...stretches.map(({ start }) => start)),
      end: Math.max(...stretches.map(({ end }) => end)),
    }
    const pieces = piecesAround(before, pair, chosen)
    const answers = await request('annotation/realign', { model, audio: recording.audio, pieces })
    edit(id, (now) => {
      if (
        now.tiers[pair.words] === before.tiers[pair.words] &&
        now.tiers[pair.phones] === before.tiers[pair.phones]
      )
        return withRealigned(now, pair, pieces, answers)
      throw new Error('The tiers were changed while they were being realigned. Realign them again.')
    })
  }

  useCommand('next-suspect', () => visitDoubt(doubtful, doubt < 0 ? visit.next : doubt + 1))
  useCommand('previous-doubt', () => visitDoubt(doubtful, (doubt < 0 ? visit.next : doubt) - 1))
  useCommand('accept', () => {
    if (doubt < 0) return
    const rest = doubtful.toSpliced(doubt, 1)
    edit(id, (now) => ({ ...now, doubtful: rest }))
    visitDoubt(rest, doubt)
  })
  useCommand('split', () => {
    if (!selection || !can.split) return
    const tier = spot?.tier ?? 0
    const { start, end } = selection
    const added = split(split(annotation, tier, start), tier, end)
    if (added === annotation) return
    edit(id, () => added)
    choose(tier, start)
    if (!hasText(added.tiers[tier].intervals[indexAt(added.tiers[tier], start)])) onAdded()
  })
  useCommand('merge', () => spot && can.merge && edit(id, (now) => merge(now, spot.tier, spot.index)))
  useCommand('realign', () => {
    if (isRealigning) return
    setRealigning(true)
    attempt(realign(annotation).finally(() => setRealigning(false)))
  })
  return { spot, doubt, can, isRealigning, choose, step, showDoubt: (index) => visitDoubt(doubtful, index) }
}
