// The meaning of .cntk files: names ignore case, later items win, blocks merge, $name$ is replaced on reading,
// and a name that a block lacks is looked up in the blocks around it.
import { InputError } from '../../schema/errors.ts'
import { limits } from '../io/limits.ts'
import { resolveListedPath } from '../io/paths.ts'
import { expected, quoted, readText, toNumber } from '../io/text.ts'
import {
  type ConfigText,
  isBlock,
  itemSeparators,
  partsOf,
  splitItem,
  splitOutside,
  unquoted,
  withoutComments,
} from './config-syntax.ts'

/** Bounds the characters made, and the work done, in replacing the variables of one value. */
const mostExpansion = 1 << 22
const mostScheduleEpochs = 100_000
const mostIncludes = 256

export class ConfigItem {
  /** Whether anything has asked for its value. */
  used = false
  private parsed: ConfigBlock[] | undefined

  /** `values` has several members only for a block that was given several times. */
  constructor(
    readonly name: string,
    readonly values: ConfigText[],
    readonly owner: ConfigBlock,
  ) {}

  get written(): ConfigText {
    return this.values[this.values.length - 1]
  }

  /** Such as `speechTrain.SGD.maxEpochs`. */
  get path(): string {
    return this.owner.path ? `${this.owner.path}.${this.name}` : this.name
  }

  /** The blocks that were read from it. */
  get opened(): readonly ConfigBlock[] {
    return this.parsed ?? []
  }

  text(): string {
    this.used = true
    return this.owner.expand({ ...this.written, text: unquoted(this.written.text) })
  }

  number(): number {
    return this.toNumber(this.text())
  }

  boolean(): boolean {
    const text = this.text()
    if (!/^(true|t|1|false|f|0)$/i.test(text))
      throw expected(`true or false for ${this.name}`, text, this.written)
    return /^[t1]/i.test(text)
  }

  /** `a:b*2` gives a, b, b. */
  list(): string[] {
    const values: string[] = []
    for (const { text } of partsOf({ ...this.written, text: this.text() }, ':')) {
      const repeat = /\*\s*(\d+)$/.exec(text)
      const count = Number(repeat?.[1] ?? 1)
      if (values.length + count > mostScheduleEpochs) {
        throw expected(`at most ${mostScheduleEpochs} values for ${this.name}`, text, this.written)
      }
      for (let left = count; left > 0; left--) values.push(unquoted(text.slice(0, repeat?.index).trim()))
    }
    if (values.length === 0) throw expected(`a value for ${this.name}`, undefined, this.written)
    return values
  }

  /** One value an epoch; the last holds for ever. */
  schedule(): number[] {
    return this.list().map((text) => this.toNumber(text))
  }

  block(): ConfigBlock {
    this.used = true
    this.parsed ??= [this.parseBlock(this.values)]
    return this.parsed[0]
  }

  /** `( [ ] : [ ] )` */
  blocks(): readonly ConfigBlock[] {
    this.used = true
    this.parsed ??= partsOf(this.written, ':', '(').map((part) => this.parseBlock([part]))
    return this.parsed
  }

  private parseBlock(values: readonly ConfigText[]): ConfigBlock {
    const block = new ConfigBlock(this.name, this.owner)
    for (const value of values) {
      const text = isBlock(value.text) ? value.text : this.owner.expand(value)
      if (!isBlock(text)) throw expected(`a block in [ ] for ${this.name}`, text, value)
      block.addItems(partsOf({ ...value, text }, itemSeparators))
    }
    return block
  }

  private toNumber(text: string): number {
    const value = toNumber(text.replace(/(?<=\d)f$/, ''))
    if (value === undefined || Number.isNaN(value))
      throw expected(`a number for ${this.name}`, text, this.written)
    return value
  }
}

export class ConfigBlock {
  private readonly byName = new Map<string, ConfigItem>()
  private readonly root: ConfigBlock
  private includes = 0
  readonly path: string

  constructor(
    readonly name = '',
    private readonly parent?: ConfigBlock,
  ) {
    this.root = parent?.root ?? this
    this.path = parent?.path ? `${parent.path}.${name}` : name
  }

  get items(): ConfigItem[] {
    return [...this.byName.values()]
  }

  /** In this block only. */
  own(name: string): ConfigItem | undefined {
    return this.byName.get(name.toLowerCase())
  }

  /** In this block or the nearest around it. */
  find(name: string): ConfigItem | undefined {
    return this.own(name) ?? this.parent?.find(name)
  }

  addItems(items: readonly ConfigText[]): void {
    for (const item of items) {
      const { name, value } = splitItem(item)
      const earlier = this.own(name)
      if (/^(include|configFile)$/i.test(name)) this.include(value)
      else if (/^\$\w+\$$/.test(item.text))
        this.addItems(partsOf({ ...item, text: this.expand(item) }, itemSeparators))
      else if (earlier && isBlock(earlier.written.text) && isBlock(value.text)) earlier.values.push(value)
      else this.byName.set(name.toLowerCase(), new ConfigItem(name, [value], this))
    }
  }

  addFile(file: string): void {
    const text = withoutComments(readText(file, { asWritten: true }))
    this.addItems(splitOutside({ text, file, line: 1 }, itemSeparators))
  }

  /** Replaces each `$name$`. As in CNTK, the top level is asked first. */
  expand(value: ConfigText): string {
    let budget = mostExpansion
    const replace = (text: string, depth: number): string => {
      budget -= text.length + 16
      if (budget < 0 || depth > limits.nesting) {
        throw new InputError(
          'the $variables$ here refer to themselves, or expand past the limit. Simplify them.',
          value,
        )
      }
      return text.replace(/\$([^$\s]+)\$/g, (_, name: string) => {
        const item = this.root.own(name) ?? this.find(name)
        if (!item) throw new InputError(`$${name}$ is not set. Add ${name}=VALUE to the command line.`, value)
        item.used = true
        return replace(unquoted(item.written.text), depth + 1)
      })
    }
    return replace(value.text, 0)
  }

  private include(value: ConfigText): void {
    for (const name of this.expand({ ...value, text: unquoted(value.text) }).split('+')) {
      if (++this.root.includes > mostIncludes) {
        throw new InputError(
          `${quoted(name)} is past the limit of ${mostIncludes} includes. Does a file include itself?`,
          value,
        )
      }
      this.addFile(resolveListedPath(name.trim(), value.file))
    }
  }
}

/** `overrides` are `name=value` items, as on CNTK's command line; they come after the file. */
export function readCntkConfig(file: string, overrides: readonly string[] = []): ConfigBlock {
  const config = new ConfigBlock()
  const given = overrides.flatMap((text, index) =>
    splitOutside({ text, file: 'argument', line: index + 1 }, '\n'),
  )
  // The file's includes may already need the plain ones.
  config.addItems(
    given.filter(({ text }) => /^\w+=[^[{]*$/.test(text) && !/^(include|configFile)=/i.test(text)),
  )
  config.addFile(file)
  config.addItems(given)
  return config
}
