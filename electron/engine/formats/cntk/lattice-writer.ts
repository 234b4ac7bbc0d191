// Writes version 2 lattice archives. lattice-record.ts describes the layout.
import { standardClock } from '../../schema/frame-clock.ts'
import path from 'node:path'
import { InputError } from '../../schema/errors.ts'
import { bytesOf } from '../io/bytes.ts'
import { joinLines, quoted } from '../io/text.ts'
import { AtomicFile, writeFileAtomically } from '../io/write.ts'
import { latticeFrames, type WordLattice } from '../word-lattice.ts'
import type { Symlist } from './lattice-archive.ts'
import { idBits, idMask, impliedBit, mostUnitFrames, sectionTags } from './lattice-record.ts'

const impliedUnitName = 'sp'
const lastTokenBit = 1 << 31

function requireAtMost(count: number, most: number, what: string, key: string): void {
  if (count <= most) return
  throw new InputError(
    `The lattice ${quoted(key)} has ${count} ${what}; a CNTK archive holds ${most}. Keep it as SLF.`,
  )
}

/** The order in which CNTK lays out alignments, which puts equal ones side by side. 0 only if they can share cells. */
function arcComparer(lattice: WordLattice, units: Int32Array): (a: number, b: number) => number {
  const { nodeFrames, arcFrom, arcTo, arcUnitStart: starts, unitFrames, arcLm, arcAcoustic } = lattice
  const count = (arc: number): number => starts[arc + 1] - starts[arc]
  const compareRuns = (values: Int32Array, a: number, b: number): number => {
    for (let at = 0, shared = Math.min(count(a), count(b)); at < shared; at++) {
      const difference = values[starts[a] + at] - values[starts[b] + at]
      if (difference !== 0) return difference
    }
    return 0
  }
  return (a, b) =>
    nodeFrames[arcFrom[a]] - nodeFrames[arcFrom[b]] ||
    nodeFrames[arcTo[a]] - nodeFrames[arcTo[b]] ||
    compareRuns(units, a, b) ||
    compareRuns(unitFrames, a, b) ||
    count(a) - count(b) ||
    arcLm[a] - arcLm[b] ||
    arcAcoustic[a] - arcAcoustic[b] ||
    0
}

function section(tag: string, count: number, values: ArrayBufferView): Buffer[] {
  return [Buffer.from(tag), bytesOf(Int32Array.of(count)), bytesOf(values)]
}

/** `units` are the lattice's units as symlist ids. `impliedUnit` is -1 if the symlist has none. */
function encodeRecord(key: string, lattice: WordLattice, units: Int32Array, impliedUnit: number): Buffer {
  const { nodeFrames, arcFrom, arcTo, arcUnitStart, unitFrames, arcLm, arcAcoustic } = lattice
  requireAtMost(latticeFrames(lattice), 0xffff, 'frames', key)
  requireAtMost(nodeFrames.length, idMask + 1, 'nodes', key)
  const arcs = Array.from(arcFrom.keys())
  const hasAcoustic = arcAcoustic.some((score) => score !== 0)
  const compare = arcComparer(lattice, units)
  const cells = new Int32Array(2 * arcs.length + units.length)
  const scoreCells = new Float32Array(cells.buffer)
  const firstCell = new Int32Array(arcs.length)
  const endsImplied = (arc: number): boolean =>
    arcUnitStart[arc + 1] - arcUnitStart[arc] >= 2 && units[arcUnitStart[arc + 1] - 1] === impliedUnit

  let used = 0
  let previous = -1
  for (const arc of arcs.toSorted(compare)) {
    if (previous >= 0 && compare(previous, arc) === 0) {
      firstCell[arc] = firstCell[previous]
      continue
    }
    previous = arc
    if (hasAcoustic) scoreCells[used++] = arcAcoustic[arc]
    scoreCells[used++] = arcLm[arc]
    firstCell[arc] = used
    const end = arcUnitStart[arc + 1] - Number(endsImplied(arc))
    for (let at = arcUnitStart[arc]; at < end; at++) {
      requireAtMost(unitFrames[at], mostUnitFrames, 'frames in one unit', key)
      cells[used++] = units[at] | (unitFrames[at] << idBits) | (at === end - 1 ? lastTokenBit : 0)
    }
  }
  requireAtMost(used, 2 ** 24 - 1, 'alignment cells', key)

  const edges = new Int32Array(2 * arcs.length)
  arcs.sort((a, b) => arcTo[a] - arcTo[b] || arcFrom[a] - arcFrom[b] || firstCell[a] - firstCell[b])
  arcs.forEach((arc, index) => {
    edges[2 * index] = arcFrom[arc] | (arcTo[arc] << 20)
    edges[2 * index + 1] = (arcTo[arc] >>> 12) | (endsImplied(arc) ? impliedBit : 0) | (firstCell[arc] << 8)
  })
  const flags = Math.max(0, impliedUnit) | (hasAcoustic ? 1 << 31 : 0)
  const [nodeTag, edgeTag, cellTag] = sectionTags[2]
  return Buffer.concat([
    Buffer.from('LAT '),
    bytesOf(Int32Array.of(2, nodeFrames.length, arcs.length)),
    bytesOf(Float32Array.of(lattice.lmScale, lattice.wordPenalty)),
    bytesOf(Float64Array.of(standardClock.shiftSeconds)),
    bytesOf(Int32Array.of(latticeFrames(lattice), flags)),
    ...section(nodeTag, nodeFrames.length, new Uint16Array(nodeFrames)),
    ...section(edgeTag, arcs.length, edges),
    ...section(cellTag, used, cells.subarray(0, used)),
    Buffer.from('END '),
  ])
}

/** Writes `file`, `file.toc` and `file.symlist`, a lattice at a time. Words are not kept. */
export class LatticeArchiveWriter {
  private readonly archive: AtomicFile
  private readonly toc: string[] = []
  private readonly names: string[]
  private readonly ids: Map<string, number>

  /** With a symlist, every unit must be in it. Without, units are numbered as they are met. */
  constructor(
    private readonly file: string,
    private readonly symlist?: Symlist,
  ) {
    // CNTK wants the implied unit in the symlist, used or not.
    this.names = [...(symlist?.names ?? [impliedUnitName])]
    this.ids = new Map(this.names.map((name, id) => [name, id]))
    this.archive = new AtomicFile(file)
  }

  /** A lattice that is refused leaves the archive as it was. */
  add(key: string, lattice: WordLattice): void {
    const known = new Map<number, number>()
    const units = lattice.units.map((unit) => {
      if (!known.has(unit)) known.set(unit, this.idOf(lattice.unitNames[unit], key))
      return known.get(unit)!
    })
    const record = encodeRecord(key, lattice, units, this.findId(impliedUnitName) ?? -1)
    this.toc.push(`${key}=${this.toc.length === 0 ? path.basename(this.file) : ''}[${this.archive.size}]`)
    this.archive.write(record)
  }

  commit(): void {
    const aliases = Array.from(this.symlist?.aliases ?? [], (pair) => pair.join(' '))
    writeFileAtomically(`${this.file}.symlist`, joinLines([...this.names, ...aliases]))
    this.archive.commit()
    writeFileAtomically(`${this.file}.toc`, joinLines(this.toc))
  }

  /** Does nothing after `commit`, so it suits a `finally`. */
  discard(): void {
    this.archive.discard()
  }

  private findId(name: string): number | undefined {
    return this.ids.get(this.symlist?.aliases.get(name) ?? name)
  }

  private idOf(name: string, key: string): number {
    if (this.findId(name) === undefined) {
      if (this.symlist) {
        throw new InputError(
          `The lattice ${quoted(key)} has the unit ${quoted(name)}, which the model lacks. Use the lattices' own model.`,
        )
      }
      this.ids.set(name, this.names.push(name) - 1)
    }
    const id = this.findId(name)!
    requireAtMost(id + 1, idMask + 1, 'unit names', key)
    return id
  }
}

export function writeLatticeArchive(
  file: string,
  lattices: Iterable<readonly [key: string, lattice: WordLattice]>,
  symlist?: Symlist,
): void {
  const writer = new LatticeArchiveWriter(file, symlist)
  try {
    for (const [key, lattice] of lattices) writer.add(key, lattice)
    writer.commit()
  } finally {
    writer.discard()
  }
}
