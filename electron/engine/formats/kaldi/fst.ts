// Kaldi's Lattice and CompactLattice as stored: an OpenFst vector FST, or text with an arc or final state a line.
//   Lattice:         from to transitionId word graph,acoustic      final:  state graph,acoustic
//   CompactLattice:  from to word graph,acoustic,2_4_3             final:  state graph,acoustic,5_5
import type { ByteCursor } from '../io/cursor.ts'
import { limits } from '../io/limits.ts'
import { floatList, intList } from '../io/number-list.ts'
import { toNumber } from '../io/text.ts'
import { fstMagic, parseInt32, readLineFields, requireCount, unexpected } from './basics.ts'

/** The target of an arc that stands for a final weight. */
export const finalTarget = -1

/** Arcs in the file's order, with each final weight as one more arc. */
export class StoredFst {
  kind: 'lattice' | 'compact' = 'compact'
  start = -1
  states = 0
  /** Not counting final weights. */
  arcs = 0
  readonly from = intList()
  readonly to = intList()
  readonly word = intList()
  readonly graphCost = floatList()
  readonly acousticCost = floatList()
  /** [arcs + 1]: where each arc's `ids` begin. */
  readonly idStart = intList()
  readonly ids = intList()

  constructor(private readonly cursor: ByteCursor) {
    this.idStart.push(0)
  }

  addId(id: number): void {
    if (id <= 0) throw unexpected(this.cursor, 'a transition-id above 0', String(id))
    if (this.ids.length === limits.latticeUnits) throw this.tooLarge(`${limits.latticeUnits} transition-ids`)
    this.ids.push(id)
  }

  /** The arc owns the ids added since the arc before. */
  addArc(from: number, to: number, word: number, graphCost: number, acousticCost: number): void {
    if (this.from.length === limits.latticeArcs) throw this.tooLarge(`${limits.latticeArcs} arcs`)
    if (to !== finalTarget) this.arcs++
    this.from.push(from)
    this.to.push(to)
    this.word.push(word)
    this.graphCost.push(graphCost)
    this.acousticCost.push(acousticCost)
    this.idStart.push(this.ids.length)
  }

  private tooLarge(limit: string): Error {
    return this.cursor.error(`the lattice is over the limit of ${limit}. Prune it with lattice-prune.`)
  }
}

function readFstString(cursor: ByteCursor): string {
  const length = cursor.int32()
  if (length < 0 || length > 4096) throw unexpected(cursor, "a string's length", String(length))
  return cursor.ascii(length)
}

function skipSymbolTable(cursor: ByteCursor): void {
  cursor.skip(4) // Its magic number.
  readFstString(cursor)
  cursor.skip(8) // The next free key.
  for (let left = cursor.int64(); left > 0; left--) {
    readFstString(cursor)
    cursor.skip(8)
  }
}

function requireState(cursor: ByteCursor, { states }: StoredFst, state: number): number {
  if (state >= 0 && state < states) return state
  throw unexpected(cursor, `a state below ${states}`, String(state))
}

/** The transition-ids of a compact weight. Returns their number. */
function readIds(cursor: ByteCursor, fst: StoredFst): number {
  const count = fst.kind === 'compact' ? requireCount(cursor, cursor.int32()) : 0
  for (let left = count; left > 0; left--) fst.addId(cursor.int32())
  return count
}

function readState(cursor: ByteCursor, fst: StoredFst, state: number): void {
  const finalGraph = cursor.float32()
  const finalAcoustic = cursor.float32()
  if (readIds(cursor, fst) > 0 || finalGraph !== Infinity)
    fst.addArc(state, finalTarget, 0, finalGraph, finalAcoustic)
  for (let left = requireCount(cursor, cursor.int64()); left > 0; left--) {
    const input = cursor.int32()
    const word = cursor.int32()
    const graph = cursor.float32()
    const acoustic = cursor.float32()
    if (fst.kind === 'lattice' && input !== 0) fst.addId(input)
    readIds(cursor, fst)
    fst.addArc(state, requireState(cursor, fst, cursor.int32()), word, graph, acoustic)
  }
}

function readBinary(cursor: ByteCursor): StoredFst {
  const fst = new StoredFst(cursor)
  cursor.skip(fstMagic.length)
  const type = `${readFstString(cursor)} ${readFstString(cursor)}`
  if (type !== 'vector lattice4' && type !== 'vector compactlattice44') {
    throw unexpected(cursor, 'a Lattice or CompactLattice', type)
  }
  fst.kind = type.includes('compact') ? 'compact' : 'lattice'
  cursor.skip(4) // The version.
  const flags = cursor.int32()
  cursor.skip(8) // Properties.
  fst.start = cursor.int64()
  fst.states = requireCount(cursor, cursor.int64())
  cursor.skip(8) // An arc count, which Kaldi leaves at 0.
  for (const hasTable of [flags & 1, flags & 2]) if (hasTable) skipSymbolTable(cursor)
  if (fst.start !== -1) requireState(cursor, fst, fst.start)
  for (let state = 0; state < fst.states; state++) readState(cursor, fst, state)
  return fst
}

function readText(cursor: ByteCursor): StoredFst {
  const fst = new StoredFst(cursor)
  // States are renumbered as they are met, so that a huge number takes no memory.
  const states = new Map<number, number>()
  const stateOf = (text: string): number => {
    const written = parseInt32(cursor, text, 'a state')
    if (!states.has(written)) states.set(written, states.size)
    return states.get(written)!
  }
  const costOf = (text = '0'): number => {
    const cost = toNumber(text)
    if (cost === undefined) throw unexpected(cursor, 'a cost', text)
    return cost
  }
  const rest = readLineFields(cursor)
  if (rest.length > 0) throw unexpected(cursor, 'a lattice', rest.join(' '))

  for (let fields = readLineFields(cursor); fields.length > 0; fields = readLineFields(cursor)) {
    const [graph, acoustic, ids] = fields.at(-1)!.includes(',') ? fields.pop()!.split(',') : []
    if (![1, 3, 4].includes(fields.length))
      throw unexpected(cursor, 'an arc or a final state', fields.join(' '))
    const from = stateOf(fields[0])
    const isFinal = fields.length === 1
    if (fields.length === 4) {
      fst.kind = 'lattice'
      if (fields[2] !== '0') fst.addId(parseInt32(cursor, fields[2], 'a transition-id'))
    }
    if (ids) for (const id of ids.split('_')) fst.addId(parseInt32(cursor, id, 'a transition-id'))
    const word = isFinal ? 0 : parseInt32(cursor, fields.at(-1)!, 'a word id')
    fst.addArc(from, isFinal ? finalTarget : stateOf(fields[1]), word, costOf(graph), costOf(acoustic))
  }
  fst.states = states.size
  fst.start = states.size > 0 ? 0 : -1
  return fst
}

export function readStoredFst(cursor: ByteCursor): StoredFst {
  return cursor.peek(fstMagic.length) === fstMagic ? readBinary(cursor) : readText(cursor)
}
