// What the three families of conversion share: options, result, and the choice of an output format.
import { extensionOf, isFolder } from '../../../engine/formats/io/paths.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import type { OutputOptions, TimeFlags } from '../../options.ts'

export const outputExtensions = {
  htk: ['.htk', '.mfc', '.mfcc', '.fbank', '.fbk', '.plp', '.fea', '.feat', '.llk', '.chunk'],
  kaldi: ['.ark', '.scp', '.mat'],
  'kaldi-text': ['.txt'],
  npy: ['.npy'],
  textgrid: ['.textgrid'],
  mlf: ['.mlf'],
  ctm: ['.ctm'],
  slf: ['.lat', '.slf'],
  cntk: ['.lats', '.toc'],
} as const satisfies Record<string, readonly string[]>
export type OutputFormat = keyof typeof outputExtensions

export interface ConvertOptions extends OutputOptions, TimeFlags {
  readonly to?: OutputFormat
  readonly key?: string
  readonly context?: number
  readonly double?: boolean
  readonly compress?: boolean
  readonly tier?: string
  readonly pause?: string
  readonly symlist?: string
}

export interface Conversion {
  readonly format: OutputFormat
  readonly utterances: number
  /** The files, or the folder, made. */
  readonly written: readonly string[]
  readonly frames?: number
  readonly dim?: number
  /** Choices that were made for the user. */
  readonly notes?: readonly string[]
  readonly skipped?: readonly { readonly key: string; readonly reason: string }[]
}

export function namesFolder(output: string): boolean {
  return isFolder(output) || /[/\\]$/.test(output) || extensionOf(output) === ''
}

/** `--to`, or else the one of `formats` that the extension names. A folder gets the first of them. */
export function outputFormatOf<Format extends OutputFormat>(
  output: string,
  { to }: ConvertOptions,
  what: string,
  formats: readonly Format[],
): Format {
  const extensions = (format: Format): readonly string[] => outputExtensions[format]
  const chosen = formats.find((format) =>
    to ? format === to : namesFolder(output) || extensions(format).includes(extensionOf(output)),
  )
  if (chosen) return chosen
  const choices = formats.map((format) => `${format} (${extensions(format)[0]})`).join(', ')
  throw new InputError(`${what} convert to ${choices}. Use one of these extensions, or --to.`, {
    file: output,
  })
}

/** All the items, or only the one that `--key` names. */
export function selectByKey<Item extends { readonly key: string }>(
  items: readonly Item[],
  input: string,
  key?: string,
): readonly Item[] {
  const selected = key === undefined ? items : items.filter((item) => item.key === key.normalize('NFC'))
  if (selected.length > 0) return selected
  const problem =
    items.length === 0
      ? 'holds no utterances.'
      : `has no key ${JSON.stringify(key)}. Its keys look like ${JSON.stringify(items[0].key)}.`
  throw new InputError(problem, { file: input })
}

export function requireOne(count: number, output: string): void {
  if (count === 1) return
  throw new InputError(
    `can hold one utterance, and there are ${count}. Name a folder, or choose one with --key.`,
    { file: output },
  )
}
