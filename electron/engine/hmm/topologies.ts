import { type HmmData, type HmmTopologyKind, type TiedState, topologyFacts } from '../schema/run/hmm.ts'
import { HmmModel } from './model.ts'
import { noisePhone, silencePhone } from './phones.ts'

// Rows: entry, then the states. Columns: the states, then exit.
const leftToRight = [1, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 0.5, 0.5]
/** A long pause may go round again, through breath and noise. */
const goingRound = [1, 0, 0, 0, 0.5, 0.5, 0, 0, 0, 0.5, 0.5, 0, 0.1, 0, 0.5, 0.4]
/** Every frame costs the same, so durations are left to the network. */
const oneThenAny = [1, 0, 0, 0, 0.5, 0.5, 0, 0.5, 0.5]

/** Silence and spoken noise: they sound the same beside any phone, and last as long as they like. */
export function isFiller(phone: string): boolean {
  return phone === silencePhone || phone === noisePhone
}

/** The transitions of each phone, before any are learnt. */
export function firstTransitions(
  topology: HmmTopologyKind,
  phones: readonly string[],
): HmmData['transitions'] {
  return phones.map((phone) =>
    topology === 'chain' ? oneThenAny : isFiller(phone) ? goingRound : leftToRight,
  )
}

/** HTK numbers emitting states from 2. */
export function stateName(owner: string, state: number): string {
  return `${owner}_s${state + 2}`
}

/** A class for each state of each phone, whatever its neighbours. `phones` begins with silence. */
export function monophones(phones: readonly string[], topology: HmmTopologyKind = 'three-state'): HmmModel {
  const classes = phones.flatMap((name, phone) =>
    Array.from({ length: topologyFacts[topology].states }, (_, state): TiedState => ({
      name: stateName(name, state),
      phone,
      state,
    })),
  )
  const transitions = firstTransitions(topology, phones)
  return new HmmModel({ topology, context: 'left-biphone', phones, classes, transitions })
}
