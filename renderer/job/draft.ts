// Pure edits of a job draft, and the text that stands for a value in an input.
import {
  type Draft,
  type DraftValue,
  type FieldSchema,
  type KeyPath,
  takesRecordings,
  type WrittenJob,
} from '../../electron/protocol/index.ts'

export function isMapping(value: DraftValue | undefined): value is Draft {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function valueAt(root: DraftValue | undefined, [key, ...rest]: KeyPath): DraftValue | undefined {
  if (key === undefined) return root
  if (Array.isArray(root)) return valueAt(root[Number(key)], rest)
  return isMapping(root) ? valueAt(root[key], rest) : undefined
}

function replaced(
  root: DraftValue | undefined,
  [key, ...rest]: KeyPath,
  value: DraftValue | undefined,
): DraftValue | undefined {
  if (key === undefined) return value
  const child = replaced(valueAt(root, [key]), rest, value)
  if (typeof key === 'number')
    return (Array.isArray(root) ? root : []).toSpliced(key, 1, ...(child === undefined ? [] : [child]))
  const mapping = { ...(isMapping(root) ? root : {}) }
  if (child === undefined) delete mapping[key]
  else mapping[key] = child
  return mapping
}

/** A copy with one value set or, if it is undefined, removed. */
export function withValue(draft: Draft, path: KeyPath, value: DraftValue | undefined): Draft {
  return replaced(draft, path, value) as Draft
}

/** The corpus keys that the form leads with, in order. */
export function leadingKeys(draft: Draft): readonly string[] {
  return takesRecordings(draft)
    ? ['train', 'lexicon', 'dev', 'lm']
    : ['features', 'labels', 'states', 'tying', 'transitions', 'lattices']
}

const uncheckedKeys = new Set([
  ...['description', 'seed', 'device', 'threads', 'checkpoints', 'decoding'],
  ...['epochs', 'patience', 'optimizer', 'layers', 'width', 'dropout'],
])

/** Text that changes with any setting that could change what the corpus check finds. */
export function checkedPartOf({ draft, file }: WrittenJob): string {
  return JSON.stringify([file?.path, { ...draft, name: undefined }], (key, value: unknown) =>
    uncheckedKeys.has(key) ? undefined : value,
  )
}

export function textOf(value: DraftValue | undefined): string {
  if (Array.isArray(value))
    return value.map((item) => (Array.isArray(item) ? `[${textOf(item)}]` : textOf(item))).join(', ')
  return isMapping(value) ? JSON.stringify(value) : String(value ?? '')
}

function parsedOrText(text: string): DraftValue {
  try {
    return JSON.parse(text) as DraftValue
  } catch {
    return text
  }
}

/** Text that is not what the field needs is kept as it is, for validation to refuse in its own words. */
export function valueOf(text: string, schema: FieldSchema): DraftValue | undefined {
  if (text.trim() === '') return undefined
  if (schema.type === 'string') return text
  if (schema.type === 'object') return parsedOrText(text)
  if (schema.type !== 'array') return Number.isFinite(Number(text)) ? Number(text) : text
  const item = schema.items || {}
  if (item.type === 'array') return parsedOrText(`[${text}]`)
  if (item.type !== 'string' && /[:*]/.test(text)) return text
  // `0,001` is a decimal comma, and `1,5` may be one.
  if (item.type === 'number' && /(^|[^\d.e-])-?\d+,\d/i.test(text)) return text
  const items = text.split(/[,\s]+/).flatMap((part) => valueOf(part, item) ?? [])
  return schema.schedule && items.length === 1 ? items[0] : items
}

/** A line that stands for a folded group: its list's names, or the settings that are not at their defaults. */
export function summaryOf(value: DraftValue | undefined, schema: FieldSchema): string {
  if (Array.isArray(value)) return value.map((item) => textOf(valueAt(item, ['name']))).join(' → ')
  const fields = Object.assign(
    {},
    ...(schema.oneOf ?? [schema]).map(({ properties }) => properties),
  ) as FieldSchema['properties']
  const settings = Object.entries(isMapping(value) ? value : {})
    .filter(([key, item]) => !isMapping(item) && textOf(item) !== textOf(fields?.[key]?.default))
    .map(([key, item]) => (key === 'kind' ? textOf(item) : `${labelOf(key).toLowerCase()} ${textOf(item)}`))
  return settings.join(' · ')
}

/** The key that tells a union's variants apart, such as `kind`. */
export function tagOf(variants: readonly FieldSchema[]): string | undefined {
  return Object.entries(variants[0].properties ?? {}).find(([, field]) => field.const !== undefined)?.[0]
}

/** Another variant of a union, keeping those settings that mean the same in both. */
export function switchedVariant(
  value: DraftValue | undefined,
  from: FieldSchema | undefined,
  to: FieldSchema,
  tag: string,
): Draft {
  const isShared = (key: string): boolean =>
    to.properties?.[key] !== undefined &&
    to.properties[key].description === from?.properties?.[key]?.description
  const kept = Object.entries(isMapping(value) ? value : {}).filter(([key]) => key !== tag && isShared(key))
  return { [tag]: to.properties?.[tag].const ?? null, ...Object.fromEntries(kept) }
}

/** The least that a new item of a list needs. */
export function blankOf(schema: FieldSchema): Draft {
  const { properties = {}, required = [] } = schema.oneOf?.[0] ?? schema
  return Object.fromEntries(
    required.map((key) => {
      const field = properties[key]
      return [key, field.const ?? (field.oneOf || field.properties ? blankOf(field) : '')]
    }),
  )
}

const spellings: Readonly<Record<string, string>> = {
  amf: 'Acoustic factor (amf)',
  lmf: 'Language factor (lmf)',
  wp: 'Word penalty',
  lm: 'Language model',
  dev: 'Dev recordings',
  train: 'Training recordings',
  hmm: 'HMMs',
  specAugment: 'SpecAugment',
}

/** `frameDropThreshold` becomes "Frame drop threshold". */
export function labelOf(key: string): string {
  const words = key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/\bhz\b/, 'Hz')
  return Object.hasOwn(spellings, key) ? spellings[key] : words.charAt(0).toUpperCase() + words.slice(1)
}
