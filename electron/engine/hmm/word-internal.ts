// The HMMs of a run that version 1 made, from the names of its states. Each phone p has the general states p_s2, p_s3 and
// p_s4, and after each of them those of its common contexts: l-p_s2, l-p+r_s3 and p+r_s4, where # is a word's edge.
import { quoted } from '../formats/io/text.ts'
import { InputError } from '../schema/errors.ts'
import type { TiedState } from '../schema/run/hmm.ts'
import { HmmModel, wordEdgeName } from './model.ts'
import { silencePhone } from './phones.ts'
import { firstTransitions, stateName } from './topologies.ts'

/** Every state that a phone could have, by name. */
function possibleStates(phones: readonly string[], phone: number): TiedState[] {
  const own = phones[phone]
  const neighbours = [...phones, wordEdgeName].map((name, id) => ({ name, ids: [id] }))
  return [
    ...[0, 1, 2].map((state) => ({ name: stateName(own, state), phone, state })),
    ...neighbours.flatMap(({ name, ids }) => [
      { name: stateName(`${name}-${own}`, 0), phone, state: 0, lefts: ids },
      { name: stateName(`${own}+${name}`, 2), phone, state: 2, rights: ids },
      ...neighbours.map((right) => ({
        name: stateName(`${name}-${own}+${right.name}`, 1),
        phone,
        state: 1,
        lefts: ids,
        rights: right.ids,
      })),
    ]),
  ]
}

/** `file` is the list of states, for a message. */
export function wordInternalHmms(names: readonly string[], file: string): HmmModel {
  const listed = new Set(names)
  const phones = names
    .filter((name) => name.endsWith(stateName('', 0)))
    .map((name) => name.slice(0, name.lastIndexOf('_')))
    .filter((stem) => listed.has(stateName(stem, 1)) && listed.has(stateName(stem, 2)))
  const states = phones.flatMap((_, phone) =>
    possibleStates(phones, phone).filter(({ name }) => listed.has(name)),
  )
  const byName = new Map(states.map((state) => [state.name, state]))
  const classes = names.map((name) => {
    const state = byName.get(name)
    if (state) return state
    throw new InputError(`the state ${quoted(name)} belongs to no phone. Restore the list from a copy.`, {
      file,
    })
  })
  // These runs trained spoken noise as an ordinary phone.
  const kinds = phones.map((phone) => (phone === silencePhone ? phone : ''))
  const transitions = firstTransitions('three-state', kinds)
  return new HmmModel({ topology: 'three-state', context: 'word-internal', phones, classes, transitions })
}
