// HTK's Standard Lattice Format: lines of name=value fields, in any order, under short or long names.
//   header:  base= lmscale= wdpenalty= tscale= start= end= N= L=
//   node:    I= t= W=
//   arc:     J= S= E= W= a= l= d=:unit,seconds[,score]:...
import { InputError } from '../../schema/errors.ts'
import { standardClock } from '../../schema/frame-clock.ts'
import { limits } from '../io/limits.ts'
import { floatList, intList, NameTable } from '../io/number-list.ts'
import { expected, formatFloat32, parseNumber, readLines, type TextLine, toNumber } from '../io/text.ts'
import { writeFileAtomically } from '../io/write.ts'
import { orderLattice, type WordLattice } from '../word-lattice.ts'
import { decodeHtkString, endOfHtkString, formatHtkString } from './strings.ts'

const frameSeconds = standardClock.shiftSeconds
const noWord = '!NULL'

/** Steps through a line's fields. */
class Fields {
  name = ''
  value = ''
  private at = 0

  constructor(readonly line: TextLine) {}

  next(): boolean {
    const { text } = this.line
    let at = this.at
    while (text.charCodeAt(at) <= 32) at++
    if (at >= text.length || text[at] === '#') return false
    const equals = text.indexOf('=', at)
    if (equals <= at) throw expected('a field such as J=0', text.slice(at), this.line)
    this.at = endOfHtkString(text, equals + 1)
    this.name = text.slice(at, equals)
    this.value = text.slice(equals + 1, this.at)
    return true
  }

  index(): number {
    const index = Number(this.value)
    if (this.value !== '' && index === (index | 0) && index >= 0 && index <= limits.latticeArcs) return index
    throw expected(`${this.name}= from 0 to the limit of ${limits.latticeArcs}`, this.value, this.line)
  }

  number(): number {
    return parseNumber(this.value, `a number after ${this.name}=`, this.line)
  }

  /** May be -Infinity: a probability of 0. */
  score(): number {
    const score = Number(this.value)
    if (this.value !== '' && Number.isFinite(score)) return score
    return toNumber(this.value) === -Infinity ? -Infinity : this.number()
  }
}

class SlfParser {
  private readonly header = new Map<string, number>()
  private readonly words = new NameTable()
  private readonly unitNames = new NameTable()
  private readonly nodes = { index: intList(), frame: intList(), word: intList(), line: intList() }
  private readonly arcs = {
    from: intList(),
    to: intList(),
    word: intList(),
    line: intList(),
    unitStart: intList(),
  }
  private readonly scores = { lm: floatList(), acoustic: floatList() }
  private readonly units = intList()
  private readonly unitFrames = intList()
  /** Many arcs have the same `d=`. Values are unit, frames, unit, frames... */
  private readonly alignments = new Map<string, number[]>()

  addLine(line: TextLine): void {
    const fields = new Fields(line)
    const starts = (name: string): boolean =>
      line.text.includes(` ${name}`) || line.text.includes(`\t${name}`)
    if (line.text.startsWith('#')) return
    if (line.text.startsWith('J=')) this.addArc(fields)
    else if (line.text.startsWith('I=')) this.addNode(fields)
    else if (starts('J=')) this.addArc(fields)
    else if (starts('I=')) this.addNode(fields)
    else if (line.text.includes('=')) this.addHeader(fields)
    else if (this.header.has('N') && line.text !== '.') throw expected('a node or an arc', line.text, line)
  }

  private addHeader(fields: Fields): void {
    // The values of other fields, such as UTTERANCE, may hold anything.
    for (const [, written, value] of fields.line.text.matchAll(/(?:^|[ \t])(\w+)=([^ \t]*)/g)) {
      fields.name = written
      fields.value = value
      const name = written === 'NODES' || written === 'LINKS' ? written[0] : written
      if (['N', 'L', 'start', 'end'].includes(name)) this.header.set(name, fields.index())
      else if (['base', 'lmscale', 'wdpenalty', 'tscale'].includes(name))
        this.header.set(name, fields.number())
      else if (name === 'SUBLAT')
        throw new InputError('sub-lattices are not supported. Expand them first.', fields.line)
    }
    const base = this.header.get('base') ?? Math.E
    if (base < 0 || base === 1) throw expected('base= of 0, or a log base', String(base), fields.line)
  }

  private toFrames(time: number, line: TextLine): number {
    const frames = Math.floor((time * (this.header.get('tscale') ?? 1)) / frameSeconds + 0.5)
    if (frames >= 0 && frames <= limits.utteranceFrames) return frames
    throw expected(`a time from 0 to the limit of ${limits.utteranceFrames} frames`, String(time), line)
  }

  /** `base=0` means that scores are probabilities. */
  private toNaturalLog(fields: Fields): number {
    const base = this.header.get('base')
    const score = fields.score()
    const log = base === undefined ? score : base === 0 ? Math.log(score) : score * Math.log(base)
    if (Math.fround(log) < Infinity) return log
    throw expected(`a score after ${fields.name}=`, fields.value, fields.line)
  }

  private wordOf({ value, line }: Fields): number {
    return value === noWord || value === '' ? -1 : this.words.idOf(decodeHtkString(value, line))
  }

  private addNode(fields: Fields): void {
    let index = -1
    let frame = 0
    let word = -1
    while (fields.next()) {
      const { name } = fields
      if (name === 'I') index = fields.index()
      else if (name === 't' || name === 'time') frame = this.toFrames(fields.number(), fields.line)
      else if (name === 'W' || name === 'WORD') word = this.wordOf(fields)
    }
    if (index < 0) throw expected('a node with I=', fields.line.text, fields.line)
    this.nodes.index.push(index)
    this.nodes.frame.push(frame)
    this.nodes.word.push(word)
    this.nodes.line.push(fields.line.line)
  }

  private addArc(fields: Fields): void {
    let from = -1
    let to = -1
    let word = -1
    let lm = 0
    let acoustic = 0
    this.arcs.unitStart.push(this.units.length)
    while (fields.next()) {
      const { name } = fields
      if (name === 'S' || name === 'START') from = fields.index()
      else if (name === 'E' || name === 'END') to = fields.index()
      else if (name === 'a' || name === 'acoustic') acoustic = this.toNaturalLog(fields)
      else if (name === 'l' || name === 'language') lm = this.toNaturalLog(fields)
      else if (name === 'd' || name === 'div') this.addUnits(fields)
      else if (name === 'W' || name === 'WORD') word = this.wordOf(fields)
    }
    if (from < 0 || to < 0) throw expected('an arc with S= and E=', fields.line.text, fields.line)
    this.arcs.from.push(from)
    this.arcs.to.push(to)
    this.arcs.word.push(word)
    this.arcs.line.push(fields.line.line)
    this.scores.lm.push(lm)
    this.scores.acoustic.push(acoustic)
  }

  private addUnits({ value, line }: Fields): void {
    let alignment = this.alignments.get(value)
    if (!alignment) {
      alignment = []
      // A phone's name may hold a colon, as SAMPA's long vowels do; its duration may not.
      const text = decodeHtkString(value, line)
      for (let at = Number(text.startsWith(':')); at < text.length;) {
        const comma = text.indexOf(',', at + 1)
        if (comma < 0) throw expected('d=:unit,seconds:', value, line)
        const end = text.indexOf(':', comma) + 1 || text.length + 1
        const [seconds] = text.slice(comma + 1, end - 1).split(',')
        alignment.push(this.unitNames.idOf(text.slice(at, comma)))
        alignment.push(this.toFrames(parseNumber(seconds, 'a duration in seconds', line), line))
        at = end
      }
      if (this.alignments.size < 1 << 18) this.alignments.set(value, alignment)
    }
    for (let at = 0; at < alignment.length; at += 2) {
      this.units.push(alignment[at])
      this.unitFrames.push(alignment[at + 1])
    }
  }

  finish(file: string): WordLattice {
    const { header, nodes, arcs } = this
    const nodeCount = nodes.index.length
    if (!header.has('N') || !header.has('L'))
      throw expected('an SLF lattice with N= and L=', undefined, { file })
    if (header.get('N') !== nodeCount || header.get('L') !== arcs.from.length) {
      throw new InputError(
        `the header promises ${header.get('N')} nodes and ${header.get('L')} arcs, but the file holds ${nodeCount} ` +
          `and ${arcs.from.length}. Is it truncated? Copy or make it again.`,
        { file },
      )
    }
    const nodeFrames = new Int32Array(nodeCount).fill(-1)
    const nodeWords = new Int32Array(nodeCount)
    const [frames, words, nodeLines] = [nodes.frame.toArray(), nodes.word.toArray(), nodes.line.toArray()]
    nodes.index.toArray().forEach((node, at) => {
      if (nodeFrames[node] !== -1) {
        throw expected(`each node from 0 to ${nodeCount - 1} once`, `I=${node}`, {
          file,
          line: nodeLines[at],
        })
      }
      nodeFrames[node] = frames[at]
      nodeWords[node] = words[at]
    })
    arcs.unitStart.push(this.units.length)
    const arcTo = arcs.to.toArray()
    const lattice: WordLattice = {
      nodeFrames,
      arcFrom: arcs.from.toArray(),
      arcTo,
      arcLm: this.scores.lm.toArray(),
      arcAcoustic: this.scores.acoustic.toArray(),
      arcWord: arcs.word.toArray().map((word, arc) => (word < 0 ? nodeWords[arcTo[arc]] : word)),
      arcUnitStart: arcs.unitStart.toArray(),
      units: this.units.toArray(),
      unitFrames: this.unitFrames.toArray(),
      unitNames: this.unitNames.names,
      wordNames: this.words.names,
      lmScale: header.get('lmscale') ?? 1,
      wordPenalty: header.get('wdpenalty') ?? 0,
    }
    const ends = { start: header.get('start'), end: header.get('end') }
    return orderLattice(lattice, { file }, ends, (arc) => ({ file, line: arcs.line.toArray()[arc] }))
  }
}

/** Scores become natural logs, whatever the file's `base=`. A frame is 10 ms. */
export function readSlf(file: string): WordLattice {
  const parser = new SlfParser()
  for (const line of readLines(file)) parser.addLine(line)
  return parser.finish(file)
}

/** What the header gives as UTTERANCE. */
export function readSlfKey(file: string): string | undefined {
  for (const line of readLines(file)) {
    for (const fields = new Fields(line); fields.next();) {
      if (fields.name === 'UTTERANCE' || fields.name === 'U') return decodeHtkString(fields.value, line)
      if (fields.name === 'I' || fields.name === 'J') return undefined
    }
  }
  return undefined
}

/** The word of each node, if all the arcs into every node agree on one. */
function wordsOnNodes({ nodeFrames, arcTo, arcWord }: WordLattice): Int32Array | undefined {
  const words = new Int32Array(nodeFrames.length).fill(-1)
  arcTo.forEach((node, arc) => (words[node] = arcWord[arc]))
  return arcTo.every((node, arc) => words[node] === arcWord[arc]) ? words : undefined
}

/** Words go on nodes where they can, since CNTK's reader takes none on arcs. */
export function formatSlf(lattice: WordLattice, key?: string): string {
  const { nodeFrames, arcFrom, arcTo, arcUnitStart, units, unitFrames, unitNames, wordNames } = lattice
  const seconds = (frames: number): string => (frames * frameSeconds).toFixed(2)
  const wordField = (word: number): string => ` W=${word < 0 ? noWord : formatHtkString(wordNames[word])}`
  const nodeWords = wordsOnNodes(lattice)
  const lines = ['VERSION=1.0']
  if (key) lines.push(`UTTERANCE=${formatHtkString(key)}`)
  lines.push(
    `lmscale=${lattice.lmScale} wdpenalty=${lattice.wordPenalty}`,
    `N=${nodeFrames.length} L=${arcFrom.length}`,
  )
  nodeFrames.forEach((frame, node) => {
    lines.push(`I=${node} t=${seconds(frame)}${nodeWords ? wordField(nodeWords[node]) : ''}`)
  })
  arcFrom.forEach((from, arc) => {
    let alignment = ''
    for (let at = arcUnitStart[arc]; at < arcUnitStart[arc + 1]; at++) {
      alignment += `${unitNames[units[at]]},${seconds(unitFrames[at])}:`
    }
    lines.push(
      `J=${arc} S=${from} E=${arcTo[arc]}${nodeWords ? '' : wordField(lattice.arcWord[arc])} ` +
        `a=${formatFloat32(lattice.arcAcoustic[arc])} l=${formatFloat32(lattice.arcLm[arc])}` +
        (alignment && ` d=${formatHtkString(`:${alignment}`)}`),
    )
  })
  return `${lines.join('\n')}\n`
}

/** A name that ends in `.gz` is compressed. */
export function writeSlf(file: string, lattice: WordLattice, key?: string): void {
  writeFileAtomically(file, formatSlf(lattice, key))
}
