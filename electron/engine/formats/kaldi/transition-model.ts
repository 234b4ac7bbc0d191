// The transition model that opens every Kaldi .mdl file: topology, (phone, state, pdf) tuples, log probabilities.
// Transition-ids are not stored. From 1, each tuple in turn takes one for every transition of its HMM state.
import type { ByteCursor } from '../io/cursor.ts'
import { intList } from '../io/number-list.ts'
import { readObjectAt } from './archive.ts'
import {
  parseInt32,
  readSizedFloat,
  readSizedInt,
  readToken,
  requireCount,
  requireToken,
  takeBinaryMark,
  unexpected,
} from './basics.ts'
import { scanKaldiMatrix } from './matrix.ts'

/** The arrays are indexed by transition-id; element 0 is unused. */
export interface TransitionModel {
  readonly pdfs: number
  /** The phone ids in use, which count from 1. */
  readonly phones: readonly number[]
  readonly pdfOf: Int32Array
  readonly phoneOf: Int32Array
  readonly hmmStateOf: Int32Array
  /** The HMM state that the transition goes to. A phone's last state emits nothing. */
  readonly targetStateOf: Int32Array
  readonly isSelfLoop: Uint8Array
  /** 1 if the transition leaves the phone. Self-loops of the same state may still follow it in an alignment. */
  readonly isFinal: Uint8Array
  /** Natural logs. */
  readonly logProbs: Float32Array
}

/** For each phone, the targets of each HMM state's transitions. */
type Topology = Map<number, number[][]>

const mostPdfs = 2 ** 24
const mostTransitionIds = 2 ** 25

function repeat<Item>(count: number, read: () => Item): Item[] {
  const items: Item[] = []
  while (items.length < count) items.push(read())
  return items
}

function readBinaryTopology(cursor: ByteCursor): Topology {
  const readCount = (): number => requireCount(cursor, readSizedInt(cursor))
  const phones = repeat(readCount(), () => cursor.int32())
  const entryOfPhone = repeat(readCount(), () => cursor.int32())
  const count = readSizedInt(cursor)
  const extended = count === -1
  const readTarget = (): number => [readSizedInt(cursor), readSizedFloat(cursor)][0]
  const readState = (): number[] => {
    repeat(extended ? 2 : 1, () => readSizedInt(cursor)) // Pdf classes.
    return repeat(readCount(), readTarget)
  }
  const entries = repeat(extended ? readCount() : count, () => repeat(readCount(), readState))
  requireToken(cursor, '</Topology>')
  return new Map(phones.map((phone) => [phone, entries[entryOfPhone[phone]] ?? []]))
}

function readTextTopology(cursor: ByteCursor): Topology {
  const topology: Topology = new Map()
  let states: number[][] = []
  for (let token = readToken(cursor); token !== '</Topology>'; token = readToken(cursor)) {
    if (token === '<ForPhones>') {
      states = []
      while ((token = readToken(cursor)) !== '</ForPhones>')
        topology.set(parseInt32(cursor, token, 'a phone'), states)
    } else if (token === '<State>') states.push([])
    else if (token === '<Transition>') states.at(-1)?.push(parseInt32(cursor, readToken(cursor), 'a state'))
    else if (token === '') throw unexpected(cursor, '</Topology>', token)
  }
  return topology
}

function readLogProbs(cursor: ByteCursor, binary: boolean, count: number): Float32Array {
  const requireLength = (length: number): void => {
    if (length !== count) throw unexpected(cursor, `${count} log probabilities`, String(length))
  }
  if (!binary) {
    const { data } = scanKaldiMatrix(cursor).read()
    requireLength(data.length)
    return Float32Array.from(data)
  }
  const form = readToken(cursor)
  if (form !== 'FV' && form !== 'DV') throw unexpected(cursor, 'a vector', form)
  requireLength(readSizedInt(cursor))
  return Float32Array.from(repeat(count, () => (form === 'FV' ? cursor.float32() : cursor.float64())))
}

function readModel(cursor: ByteCursor): TransitionModel {
  const binary = takeBinaryMark(cursor)
  const readInt = (): number =>
    binary ? readSizedInt(cursor) : parseInt32(cursor, readToken(cursor), 'a number')
  const readPdf = (): number => {
    const pdf = readInt()
    if (pdf < 0 || pdf >= mostPdfs) throw unexpected(cursor, `a pdf below ${mostPdfs}`, String(pdf))
    return pdf
  }
  requireToken(cursor, '<TransitionModel>')
  requireToken(cursor, '<Topology>')
  const topology = binary ? readBinaryTopology(cursor) : readTextTopology(cursor)
  const tag = readToken(cursor)
  if (tag !== '<Triples>' && tag !== '<Tuples>') throw unexpected(cursor, '<Triples> or <Tuples>', tag)

  const columns = repeat(6, intList)
  const addId = (...values: number[]): void => values.forEach((value, column) => columns[column].push(value))
  addId(0, 0, 0, 0, 0, 0)
  let pdfs = 0
  for (let left = readInt(); left > 0; left--) {
    const [phone, state, forwardPdf] = [readInt(), readInt(), readPdf()]
    const selfLoopPdf = tag === '<Tuples>' ? readPdf() : forwardPdf
    const states = topology.get(phone)
    if (!states?.[state]) throw unexpected(cursor, 'a phone and state of the topology', `${phone} ${state}`)
    // Every id has a log probability still to come, which bounds their number by the file's size.
    if (columns[0].length + states[state].length > Math.min(cursor.remaining, mostTransitionIds)) {
      throw unexpected(cursor, 'a log probability for each transition', 'fewer')
    }
    pdfs = Math.max(pdfs, forwardPdf + 1, selfLoopPdf + 1)
    for (const target of states[state]) {
      const loops = target === state
      addId(
        loops ? selfLoopPdf : forwardPdf,
        phone,
        state,
        target,
        Number(loops),
        Number(target === states.length - 1),
      )
    }
  }
  requireToken(cursor, tag.replace('<', '</'))
  requireToken(cursor, '<LogProbs>')
  const logProbs = readLogProbs(cursor, binary, columns[0].length)
  requireToken(cursor, '</LogProbs>')
  requireToken(cursor, '</TransitionModel>')
  const [pdfOf, phoneOf, hmmStateOf, targetStateOf, isSelfLoop, isFinal] = columns.map((column) =>
    column.toArray(),
  )
  return {
    pdfs,
    phones: [...topology.keys()].sort((a, b) => a - b),
    pdfOf,
    phoneOf,
    hmmStateOf,
    targetStateOf,
    isSelfLoop: new Uint8Array(isSelfLoop),
    isFinal: new Uint8Array(isFinal),
    logProbs,
  }
}

/** Binary or text. The acoustic model that follows is left unread. */
export function readTransitionModel(file: string): TransitionModel {
  return readObjectAt(file, 0, readModel)
}
