// What happens where words meet: which model each phone of a word has beside which neighbours, and what may follow.
import type { Speller } from '../text/speller.ts'
import { PhoneModels, remembered } from './phone-models.ts'

/** Where a path stands between words. */
export interface Junction {
  /** The context that the next word gets. */
  readonly left: number
  /** The contexts with which the next word may begin. */
  readonly rights: readonly number[]
  /** The pause or separator that may come next. */
  readonly filler: number | undefined
  readonly mayEnd: boolean
}

/** The first phone of some words. */
export interface Root {
  /** What it is to the word before. */
  readonly context: number
  /** By the context that the word before gives. */
  readonly models: readonly number[]
}

/** A context is a phone where that side of a word's edge matters, and otherwise just silence. */
export class WordEdges {
  readonly models: PhoneModels
  /** An utterance starts at the first. */
  readonly junctions: Junction[] = []
  readonly roots: Root[] = []
  private readonly silence: number
  private readonly lefts: readonly number[]
  private readonly rights: readonly number[]
  private readonly junctionIds = new Map<string, number>()
  private readonly rootIds = new Map<string, number>()
  private readonly rootOfStart = new Map<string, number>()
  private readonly innerModels = new Map<number, number>()
  private readonly lastModels = new Map<number, number>()

  constructor(private readonly speller: Speller) {
    const { crossWord, pause } = speller
    this.models = new PhoneModels(speller)
    this.silence = crossWord?.silence ?? 0
    this.lefts = [...Array(crossWord?.phoneCount ?? 1).keys()]
    this.rights = crossWord?.looksRight ? this.lefts : [this.silence]
    this.junctionOf({ left: this.silence, rights: this.rights, filler: pause, mayEnd: false })
  }

  /** An index into `roots`, then the model of each further phone. Words share nodes as far as these agree. */
  pathOf(units: readonly number[]): number[] {
    const last = units.length - 1
    return units.map((unit, at) =>
      at === 0
        ? this.rootOf(unit, units.at(1))
        : at === last
          ? this.lastModel(this.phoneOf(units[at - 1]), unit)
          : this.innerModel(unit),
    )
  }

  fillerModel(unit: number): number {
    const mayEnd = unit !== this.speller.separator
    const junction = this.junctionOf({ left: this.silence, rights: this.rights, filler: undefined, mayEnd })
    return this.models.modelOf([{ unit, junction }])
  }

  private phoneOf(unit: number): number {
    return this.speller.crossWord?.phoneOfUnit[unit] ?? this.silence
  }

  private between(left: number, unit: number, right: number): number {
    return this.speller.crossWord?.unitOf(left, this.phoneOf(unit), right) ?? unit
  }

  private junctionOf(junction: Junction): number {
    return remembered(this.junctionIds, JSON.stringify(junction), () => this.junctions.push(junction) - 1)
  }

  private afterWord(unit: number, rights: readonly number[]): number {
    const { pause, separator, blank } = this.speller
    const left = this.phoneOf(unit)
    if (separator !== undefined) return this.junctionOf({ left, rights: [], filler: separator, mayEnd: true })
    const mayEnd = rights.includes(this.silence)
    // The blanks that end a CTC word already are its pause.
    return this.junctionOf({
      left,
      rights,
      filler: mayEnd && blank === undefined ? pause : undefined,
      mayEnd,
    })
  }

  /** It has the junction of a last phone that no later word affects, so that the two can be one node. */
  private innerModel(unit: number): number {
    return remembered(this.innerModels, unit, () =>
      this.models.modelOf([{ unit, junction: this.afterWord(unit, this.rights) }]),
    )
  }

  private lastModel(left: number, unit: number): number {
    return remembered(this.lastModels, unit * this.lefts.length + left, () => {
      const rightsOfUnit = new Map<number, number[]>()
      for (const right of this.rights)
        remembered(rightsOfUnit, this.between(left, unit, right), () => []).push(right)
      return this.models.modelOf(
        Array.from(rightsOfUnit, ([variant, rights]) => ({
          unit: variant,
          junction: this.afterWord(unit, rights),
        })),
      )
    })
  }

  private rootOf(unit: number, next: number | undefined): number {
    const right = next === undefined ? undefined : this.phoneOf(next)
    return remembered(this.rootOfStart, `${unit} ${right}`, () => {
      const context = this.rights.length > 1 ? this.phoneOf(unit) : this.silence
      const models = this.lefts.map((left) =>
        right === undefined ? this.lastModel(left, unit) : this.innerModel(this.between(left, unit, right)),
      )
      return remembered(this.rootIds, models.join(), () => this.roots.push({ context, models }) - 1)
    })
  }
}
