// One lattice of a CNTK archive, little-endian: "LAT ", the version, a 32-byte header, three tagged sections, "END ".
//   edge word (64 bits):  0-18 from, 20-38 to, 39 implied unit, 40-63 first cell of the alignment
//   token (32 bits):      0-18 unit, 19-29 frames, 31 last of its edge
// Version 1 keeps scores beside each edge word. Version 2 keeps them in the cells before the tokens, which edges share.
import type { ByteSource } from '../io/bytes.ts'
import { ByteCursor } from '../io/cursor.ts'
import { limits } from '../io/limits.ts'
import { intList } from '../io/number-list.ts'
import { quoted } from '../io/text.ts'
import { orderLattice, type WordLattice } from '../word-lattice.ts'

export const idBits = 19
export const idMask = 2 ** idBits - 1
export const mostUnitFrames = 2 ** 11 - 1
export const impliedBit = 1 << 7
export const sectionTags = { 1: ['NODE', 'EDGE', 'ALIG'], 2: ['NODS', 'EDGS', 'ALNS'] } as const

interface LatticeRecord {
  readonly version: 1 | 2
  readonly arcs: number
  readonly lmScale: number
  readonly wordPenalty: number
  readonly impliedUnit: number
  readonly hasAcoustic: boolean
  readonly nodeFrames: Int32Array
  /** 4 words an edge in version 1, and 2 in version 2. */
  readonly edges: Int32Array
  readonly cells: Int32Array
}

const damaged = (cursor: ByteCursor, fault: string, offset?: number): Error =>
  cursor.error(
    `the lattice is damaged: ${fault}. Check that the toc belongs to this archive, or make both again.`,
    offset,
  )

function requireTag(cursor: ByteCursor, tag: string): void {
  const found = cursor.ascii(4)
  if (found !== tag) throw damaged(cursor, `expected "${tag}", found ${quoted(found)}`, cursor.offset - 4)
}

function readSection(
  cursor: ByteCursor,
  tag: string,
  elementBytes: number,
  promised?: number,
): ArrayBufferLike {
  requireTag(cursor, tag)
  const count = cursor.int32()
  if (count < 0 || count !== (promised ?? count)) throw damaged(cursor, `${tag} has ${count} elements`)
  return cursor.bytes(count * elementBytes).buffer
}

/** Leaves the cursor after the record. */
export function readLatticeRecord(cursor: ByteCursor): LatticeRecord {
  requireTag(cursor, 'LAT ')
  const version = cursor.int32()
  if (version !== 1 && version !== 2) throw damaged(cursor, `its version is ${version}, not 1 or 2`)
  const [nodes, arcs] = [cursor.int32(), cursor.int32()]
  if (arcs > limits.latticeArcs)
    throw damaged(cursor, `${arcs} arcs are over the limit of ${limits.latticeArcs}`)
  const [lmScale, wordPenalty] = [cursor.float32(), cursor.float32()]
  cursor.skip(8) // The frame duration.
  const [frames, flags] = [cursor.int32(), cursor.int32()]
  const [nodeTag, edgeTag, cellTag] = sectionTags[version]
  const nodeFrames = new Int32Array(new Uint16Array(readSection(cursor, nodeTag, 2, nodes)))
  const edges = new Int32Array(readSection(cursor, edgeTag, version === 1 ? 16 : 8, arcs))
  const cells = new Int32Array(readSection(cursor, cellTag, 4))
  requireTag(cursor, 'END ')
  if (frames !== (nodeFrames.at(-1) ?? 0)) throw damaged(cursor, `its last node is not at frame ${frames}`)
  const impliedUnit = flags & 0x7fffffff
  return {
    version,
    arcs,
    lmScale,
    wordPenalty,
    impliedUnit,
    hasAcoustic: flags < 0,
    nodeFrames,
    edges,
    cells,
  }
}

/** Marks the cells at which a version 2 group's scores begin. In old files a run of tokens may end only there. */
function groupStarts({ edges, cells, hasAcoustic }: LatticeRecord): Uint8Array {
  const starts = new Uint8Array(cells.length)
  for (let at = 1; at < edges.length; at += 2) starts[(edges[at] >>> 8) - (hasAcoustic ? 2 : 1)] = 1
  return starts
}

/** `unitNames` is the archive's symlist. */
export function decodeLatticeRecord(
  source: ByteSource,
  offset: number,
  unitNames: readonly string[],
): WordLattice {
  const cursor = new ByteCursor(source, offset)
  const record = readLatticeRecord(cursor)
  const { version, arcs, nodeFrames, edges, cells, hasAcoustic, lmScale, wordPenalty } = record
  const stride = version === 1 ? 4 : 2
  const scores = new Float32Array(version === 1 ? edges.buffer : cells.buffer)
  const stops = version === 2 ? groupStarts(record) : undefined
  const [arcFrom, arcTo, arcUnitStart] = [
    new Int32Array(arcs),
    new Int32Array(arcs),
    new Int32Array(arcs + 1),
  ]
  const [arcLm, arcAcoustic] = [new Float32Array(arcs), new Float32Array(arcs)]
  const [units, unitFrames] = [intList(), intList()]
  const addUnit = (unit: number, frames: number): void => {
    if (unit >= unitNames.length) throw damaged(cursor, `unit ${unit} is not in the symlist`, offset)
    if (frames < 0) throw damaged(cursor, 'an arc is shorter than its units', offset)
    if (units.length === limits.latticeUnits)
      throw damaged(cursor, `it has over ${limits.latticeUnits} units`, offset)
    units.push(unit)
    unitFrames.push(frames)
  }

  for (let arc = 0, at = 0; arc < arcs; arc++, at += stride) {
    const high = edges[at + 1]
    const first = high >>> 8
    arcFrom[arc] = edges[at] & idMask
    arcTo[arc] = (edges[at] >>> 20) | ((high & 0x7f) << 12)
    const end = version === 1 && arc + 1 < arcs ? edges[at + stride + 1] >>> 8 : cells.length
    if (first > end || end > cells.length)
      throw damaged(cursor, `arc ${arc} points outside the alignments`, offset)
    arcLm[arc] = scores[version === 1 ? at + 3 : first - 1]
    arcAcoustic[arc] = hasAcoustic ? scores[version === 1 ? at + 2 : first - 2] : 0
    if (!(arcLm[arc] < Infinity && arcAcoustic[arc] < Infinity)) {
      throw damaged(cursor, `a score of arc ${arc} is not a number`, offset)
    }
    let framesLeft = nodeFrames[arcTo[arc]] - nodeFrames[arcFrom[arc]]
    for (let cell = first; cell < end && !stops?.[cell]; cell++) {
      const frames = (cells[cell] >>> idBits) & mostUnitFrames
      addUnit(cells[cell] & idMask, frames)
      framesLeft -= frames
      if (version === 2 && cells[cell] < 0) break
    }
    if (version === 2 && high & impliedBit) addUnit(record.impliedUnit, framesLeft)
    arcUnitStart[arc + 1] = units.length
  }
  const arcWord = new Int32Array(arcs).fill(-1)
  const alignments = { arcUnitStart, units: units.toArray(), unitFrames: unitFrames.toArray(), unitNames }
  return orderLattice(
    {
      nodeFrames,
      arcFrom,
      arcTo,
      arcLm,
      arcAcoustic,
      arcWord,
      ...alignments,
      wordNames: [],
      lmScale,
      wordPenalty,
    },
    { file: source.file, offset },
  )
}
