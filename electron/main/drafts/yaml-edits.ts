// Changes the values of a YAML text in place, so that its comments, quotes, order and spacing stay as they were typed.
import { isDeepStrictEqual } from 'node:util'
import {
  Document,
  isCollection,
  isMap,
  isPair,
  isScalar,
  isSeq,
  type Pair,
  type ParsedNode,
  parseDocument,
  visit,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml'
import { withoutWarnings } from '../../engine/formats/io/yaml.ts'

type Mapping = Record<string, unknown>
type Collection = YAMLMap.Parsed | YAMLSeq.Parsed
type Item = ParsedNode | Pair<ParsedNode, ParsedNode | null>

/** Puts `text` in place of the characters from `start` up to `end`. */
interface Splice {
  readonly start: number
  readonly end: number
  readonly text: string
}

const isMapping = (value: unknown): value is Mapping =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** With `onOneLine`, all in brackets and braces. Otherwise only lists of plain values are. */
export function yamlOf(value: unknown, onOneLine = false): string {
  const document = new Document(value, { aliasDuplicateObjects: false })
  visit(document, {
    Collection: (_, node) => void (node.flow = onOneLine || (isSeq(node) && !node.items.some(isMap))),
    Scalar(_, node) {
      if (typeof node.value === 'string' && /[\n,[\]{}]/.test(node.value)) node.type = 'QUOTE_DOUBLE'
    },
  })
  const options = { lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true }
  return onOneLine ? document.toString(options).trimEnd() : document.toString(options)
}

/** Finds the next splice that brings a text closer to the wanted values. */
class Splicer {
  constructor(private readonly text: string) {}

  /** `has` is what `node` means now, and differs from `wanted`. */
  next(node: ParsedNode, has: unknown, wanted: unknown): Splice {
    const within =
      isMap(node) && isMapping(has) && isMapping(wanted)
        ? this.inMapping(node, has, wanted)
        : isSeq(node) && Array.isArray(has) && Array.isArray(wanted)
          ? this.inList(node, has, wanted)
          : undefined
    return within ?? this.replacing(node, wanted)
  }

  replacing(node: ParsedNode, value: unknown): Splice {
    const [start, end] = [node.range[0], this.endOf(node)]
    // A block list may stand level with its key, and an empty value touches its colon.
    const gap = start === end || (isSeq(node) && !node.flow) ? ' ' : ''
    const beforeComment = this.text[end] === '#' ? ' ' : ''
    return { start, end, text: gap + yamlOf(value, true) + beforeComment }
  }

  private inMapping(node: YAMLMap.Parsed, has: Mapping, wanted: Mapping): Splice | undefined {
    const keys = Object.keys({ ...wanted, ...has })
    const key = keys.find((key) => !isDeepStrictEqual(has[key], wanted[key]))!
    const index = node.items.findIndex((pair) => isScalar(pair.key) && String(pair.key.value) === key)
    // A key that is not written here may come from a merge, and then cannot be taken out alone.
    if (!(key in wanted)) return index < 0 ? undefined : this.removing(node, index)
    if (index < 0) return this.appending(node, { [key]: wanted[key] })
    const { value } = node.items[index]
    return value ? this.next(value, has[key], wanted[key]) : undefined
  }

  private inList(
    node: YAMLSeq.Parsed,
    has: readonly unknown[],
    wanted: readonly unknown[],
  ): Splice | undefined {
    const index = has.findIndex((item, at) => !isDeepStrictEqual(item, wanted[at]))
    if (index < 0) return this.appending(node, [wanted[has.length]])
    return has.length > wanted.length
      ? this.removing(node, index)
      : this.next(node.items[index], has[index], wanted[index])
  }

  /** `addition` is a collection of the same kind, with one item. */
  private appending(node: Collection, addition: unknown): Splice | undefined {
    const last = node.items.at(-1)
    if (!last) return undefined
    const end = this.endOf(last)
    if (node.flow) return { start: end, end, text: `, ${yamlOf(addition, true).slice(1, -1)}` }
    const newline = this.text.includes('\r\n') ? '\r\n' : '\n'
    const indent = ' '.repeat(node.range[0] - this.lineStart(node.range[0]))
    const lines =
      Array.isArray(addition) && !isMapping(addition[0]) ? `- ${yamlOf(addition[0], true)}` : yamlOf(addition)
    const text = `\n${lines.trimEnd()}`.replaceAll('\n', newline + indent)
    return { start: this.lineEnd(end), end: this.lineEnd(end), text }
  }

  private removing(node: Collection, index: number): Splice | undefined {
    const items: readonly Item[] = node.items
    if (items.length === 1) return undefined
    const end = this.endOf(items[index])
    if (node.flow) {
      return index > 0
        ? { start: this.endOf(items[index - 1]), end, text: '' }
        : { start: this.startOf(node, 0), end: this.startOf(node, 1), text: '' }
    }
    const start = this.startOf(node, index)
    const lineStart = this.lineStart(start)
    // The first key of a list's item shares its line with the dash, which must stay.
    if (this.text.slice(lineStart, start).trim())
      return { start, end: this.startOf(node, index + 1), text: '' }
    return { start: lineStart, end: this.text.indexOf('\n', end) + 1 || this.text.length, text: '' }
  }

  /** Where an item starts, with its dash and its anchor. */
  private startOf({ items, srcToken }: Collection, index: number): number {
    const item: Item = items[index]
    const tokens = srcToken && 'items' in srcToken ? srcToken.items[index].start : []
    const mark = tokens.find(({ type }) => type === 'seq-item-ind' || type === 'anchor')
    return mark?.offset ?? (isPair(item) ? item.key : item).range[0]
  }

  /** Just past an item's last character, before any comment. */
  private endOf(item: Item): number {
    if (isPair(item)) return this.endOf(item.value ?? item.key)
    if (isCollection(item) && !item.flow) return this.endOf(item.items[item.items.length - 1])
    const [start, end] = item.range
    return start + this.text.slice(start, end).trimEnd().length
  }

  private lineStart(offset: number): number {
    return this.text.lastIndexOf('\n', offset - 1) + 1
  }

  private lineEnd(offset: number): number {
    return offset + this.text.slice(offset).search(/\r?\n|$/)
  }
}

/** `text`, a mapping in valid YAML, changed as little as will make it mean `wanted`. */
export function editedYaml(text: string, wanted: Mapping): string {
  const document = parseDocument(text, { ...withoutWarnings, merge: true, keepSourceTokens: true })
  if (document.errors.length > 0) throw document.errors[0]
  const has: unknown = JSON.parse(JSON.stringify(document.toJS()))
  if (isDeepStrictEqual(has, wanted)) return text
  const splicer = new Splicer(text)
  const edit = splicer.next(document.contents!, has, wanted)
  // An alias of what the edit touches would change with it, so it is written out first.
  let splice = edit
  visit(document, {
    Alias(_, alias) {
      const source = alias.resolve(document) as ParsedNode
      const isTouched = source.range[0] <= edit.end && edit.start <= source.range[1]
      if (isTouched) splice = splicer.replacing(alias as ParsedNode, source.toJS(document))
    },
  })
  return editedYaml(text.slice(0, splice.start) + splice.text + text.slice(splice.end), wanted)
}
