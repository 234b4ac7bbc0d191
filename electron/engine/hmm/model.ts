// The HMMs that aligning, decoding, lattices and lattice-free MMI share.
import { type HmmData, type HmmTopologyKind, topologyFacts } from '../schema/run/hmm.ts'
import { spellingMatcher } from '../text/lexicon.ts'
import type { Unit } from '../text/speller.ts'
import { modelledPhone, noisePhone, silencePhone } from './phones.ts'

/** How the edge of a word is written in a unit's name, where context ends there. */
export const wordEdgeName = '#'

export class HmmModel {
  readonly topology: HmmTopologyKind
  readonly context: HmmData['context']
  /** Input frames to one frame of these HMMs. */
  readonly subsampling: number
  /** In each phone. */
  readonly states: number
  readonly phones: readonly string[]
  readonly silence = 0
  /** The phone of spoken noise, if there is one. */
  readonly noise: number | undefined
  /** The neighbour of a phone that has none: silence or, with word-internal context, a number after the phones'. */
  readonly edge: number
  readonly classNames: readonly string[]
  readonly phoneOfClass: Int32Array
  readonly stateOfClass: Int32Array
  /** Every distinct sequence of classes that a phone has in some context, named after the first such context. */
  readonly units: readonly Unit[]
  readonly phoneOfUnit: Int32Array

  private readonly phoneIds: ReadonlyMap<string, number>
  private readonly findPhone: (name: string) => string | undefined
  private readonly neighbours: number
  /** [phone, left, right] */
  private readonly unitTable: Int32Array

  /** Throws a RangeError if the parts of `data` do not fit each other. */
  constructor(readonly data: HmmData) {
    const { topology, context, phones, classes } = data
    this.topology = topology
    this.context = context
    this.subsampling = topologyFacts[topology].subsampling
    this.states = topologyFacts[topology].states
    this.phones = phones
    this.phoneIds = new Map(phones.map((name, id) => [name, id]))
    // In an alphabet such as X-SAMPA, case tells phones apart.
    const letters = phones.filter((name) => name !== silencePhone && name !== noisePhone).join('')
    const hasOneCase = letters === letters.toLowerCase() || letters === letters.toUpperCase()
    this.findPhone = hasOneCase ? spellingMatcher(phones) : (name) => name
    this.noise = this.phoneIds.get(noisePhone)
    this.edge = context === 'word-internal' ? phones.length : this.silence
    this.neighbours = Math.max(phones.length, this.edge + 1)
    this.classNames = classes.map(({ name }) => name)
    this.phoneOfClass = Int32Array.from(classes, ({ phone }) => phone)
    this.stateOfClass = Int32Array.from(classes, ({ state }) => state)
    this.unitTable = new Int32Array(phones.length * this.neighbours ** 2)
    const units: Unit[] = []
    phones.forEach((_, phone) => this.addUnits(phone, units))
    this.units = units
    this.phoneOfUnit = Int32Array.from(units, (unit) => this.phoneOfClass[unit.classes[0]])
  }

  /** Of a phone as a lexicon writes it, with or without stress, and in either case if the model's phones have only one. */
  phoneId(name: string): number | undefined {
    return this.phoneIds.get(name) ?? this.phoneIds.get(this.findPhone(modelledPhone(name)) ?? name)
  }

  /** An index into `units`. All three are phones' numbers, and a neighbour may be `edge`. */
  unitOf(left: number, phone: number, right: number): number {
    return this.unitTable[(phone * this.neighbours + left) * this.neighbours + right]
  }

  /** The unit of each of a run of phones, with `edge` before and after it. */
  unitsOf(phones: readonly number[]): number[] {
    return phones.map((phone, at) =>
      this.unitOf(phones[at - 1] ?? this.edge, phone, phones[at + 1] ?? this.edge),
    )
  }

  /** For each state of a phone, its class by [left, right]. */
  private classTablesOf(phone: number): Int32Array[] {
    const { neighbours } = this
    const anyone = Array.from({ length: neighbours }, (_, id) => id)
    const tables = Array.from({ length: this.states }, () => new Int32Array(neighbours ** 2).fill(-1))
    this.data.classes.forEach(({ phone: owner, state, lefts = anyone, rights = anyone }, id) => {
      if (owner !== phone || state >= this.states) return
      for (const left of lefts) for (const right of rights) tables[state][left * neighbours + right] = id
    })
    if (tables.some((table) => table.includes(-1)))
      throw new RangeError(`a state of the phone "${this.phones[phone]}" has no class in some context`)
    return tables
  }

  private addUnits(phone: number, units: Unit[]): void {
    const { neighbours, phones, classNames } = this
    const probabilities = this.data.transitions.at(phone)
    if (probabilities?.length !== (this.states + 1) ** 2)
      throw new RangeError(`the transitions of the phone "${phones[phone]}" do not fit its states`)
    const tables = this.classTablesOf(phone)
    const isContextFree = tables.every((table) => table.every((id) => id === table[0]))
    const nameOf = (neighbour: number): string => phones[neighbour] ?? wordEdgeName
    const known = new Map<number, number>()
    for (let pair = 0; pair < neighbours ** 2; pair++) {
      const identity = tables.reduce((sum, table) => sum * classNames.length + table[pair], 0)
      let unit = known.get(identity)
      if (unit === undefined) {
        const before = `${nameOf(Math.floor(pair / neighbours))}-`
        const after = this.context === 'left-biphone' ? '' : `+${nameOf(pair % neighbours)}`
        const name = isContextFree ? phones[phone] : before + phones[phone] + after
        unit = units.push({ name, classes: tables.map((table) => table[pair]), probabilities }) - 1
        known.set(identity, unit)
      }
      this.unitTable[phone * neighbours ** 2 + pair] = unit
    }
  }
}
