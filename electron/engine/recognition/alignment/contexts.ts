// An alignment as states in context: what a tree is grown from, and how it is put into another stage's classes.
import type { HmmModel } from '../../hmm/model.ts'
import type { StateInContext } from '../../hmm/tree.ts'
import { topologyFacts } from '../../schema/run/hmm.ts'
import type { Alignment } from './align.ts'

type PhoneInContext = Omit<StateInContext, 'state'>

/** `hmm` made the alignment. Context runs across words, and is silence at either end. */
function phonesInContext({ phones, classes }: Alignment, hmm: HmmModel): PhoneInContext[] {
  const ids = phones.map(({ start }) => hmm.phoneOfClass[classes[start]])
  return phones.map(({ start, end }, at) => ({
    left: ids[at - 1] ?? hmm.silence,
    phone: ids[at],
    right: ids[at + 1] ?? hmm.silence,
    start,
    end,
  }))
}

/** Each run of frames in one of `hmm`'s own states. */
export function* statesInContext(alignment: Alignment, hmm: HmmModel): Generator<StateInContext> {
  const { classes } = alignment
  for (const { left, phone, right, start: first, end: last } of phonesInContext(alignment, hmm)) {
    for (let start = first, end = start + 1; start < last; end++) {
      if (end < last && classes[end] === classes[start]) continue
      yield { left, phone, right, state: hmm.stateOfClass[classes[start]], start, end }
      start = end
    }
  }
}

/** The frames that make up the chain topology's first frame of a phone, and then the rest, if there are any. */
function chainStatesOf(phone: PhoneInContext): StateInContext[] {
  const split = Math.min(phone.end, phone.start + topologyFacts.chain.subsampling)
  return [
    { ...phone, state: 0, end: split },
    { ...phone, state: 1, start: split },
  ].filter(({ start, end }) => start < end)
}

export function chainStatesInContext(alignment: Alignment, hmm: HmmModel): StateInContext[] {
  return phonesInContext(alignment, hmm).flatMap(chainStatesOf)
}

/** The same phones at the same times, in the classes and units of `chain`, which has the phones of `hmm`. */
export function inChainClasses(alignment: Alignment, hmm: HmmModel, chain: HmmModel): Alignment {
  const classes = new Int32Array(alignment.classes.length)
  const phones = phonesInContext(alignment, hmm).map((phone, at) => {
    const unit = chain.units[chain.unitOf(phone.left, phone.phone, phone.right)]
    for (const { state, start, end } of chainStatesOf(phone)) classes.fill(unit.classes[state], start, end)
    return { ...alignment.phones[at], unit: unit.name }
  })
  return { ...alignment, classes, phones }
}
