// docs/reference/jobs.md, from the job's JSON Schema.
import { code, paragraphs, prose, table } from './markdown.js'

/** @typedef {import('../../../electron/protocol/job-form.ts').FieldSchema} FormField */
/**
 * @typedef {FormField & { prefixItems?: Field[], minimum?: number, maximum?: number, exclusiveMinimum?: number,
 *   exclusiveMaximum?: number }} Field
 */

const introduction = `# Job reference

Every key of a job file. [Jobs and training](training.md) has an example, and the rules for paths and \`--set\`.
\`npm run docs\` writes this page from the schema in \`electron/engine/schema\`, so make changes there.

A _schedule_ is one value, a list with one for each epoch, or text as in CNTK: \`256*2:1024\` is 256 for two epochs, then
1024. The last value holds.`

/** The page that explains each section. @type {Record<string, string>} */
const explanations = {
  corpus: '[Bringing your corpus](../tasks/corpora.md) and [streams](reader.md#streams)',
  features: '[Features](audio.md#features)',
  reader: '[Reading a corpus](reader.md)',
  model: '[Models in a job](graph.md#models-in-a-job)',
  hmm: '[From recordings to a hybrid recogniser](../tasks/recipes.md#from-recordings-to-a-hybrid-recogniser)',
  decoding: '[Decoding](../tasks/decoding.md#decoding)',
  stages: '[Stages](training.md#stages)',
  'stages.*.criterion': '[Criteria](criteria.md)',
  'stages.*.minibatch': '[Minibatches](reader.md#minibatches)',
  'stages.*.optimizer': '[Optimisers](training.md#optimisers)',
  checkpoints: '[Run folders](runs.md)',
}

/** The mappings that a key may hold: one, a union's variants, or none for a plain value. @param {Field} field @returns {readonly Field[]} */
const mappingsOf = (field) =>
  field.oneOf ?? (field.properties ? [field] : field.items ? mappingsOf(field.items) : [])

/** zod bounds every integer by the largest safe one. @param {Field} field */
function rangeOf({ minimum, maximum, exclusiveMinimum, exclusiveMaximum }) {
  const most = maximum === Number.MAX_SAFE_INTEGER ? undefined : maximum
  if (minimum !== undefined && most !== undefined) return `, ${minimum} to ${most}`
  const bounds = { '≥': minimum, '>': exclusiveMinimum, '≤': most, '<': exclusiveMaximum }
  return Object.entries(bounds)
    .flatMap(([sign, bound]) => (bound === undefined ? [] : ` ${sign} ${bound}`))
    .join(',')
}

/** @param {Field} field @returns {string} */
function typeOf(field) {
  const { type = '', items, prefixItems } = field
  if (field.const !== undefined) return code(field.const)
  if (field.enum) return field.enum.map(code).join(', ')
  if (field.path) return field.path.replaceAll('-', ' ')
  if (prefixItems) return `list of ${prefixItems.length}: ${typeOf(prefixItems[0])}`
  if (items) return `${field.schedule ? 'schedule' : 'list'}: ${typeOf(items)}`
  return ({ string: 'text', object: 'mapping' }[type] ?? type) + rangeOf(field)
}

/** Help text gives a default that is no plain value as "(default: ...)". @param {Field} field @param {boolean} isRequired */
function defaultAndMeaning({ description = '', default: value, type }, isRequired) {
  const [, meaning = description, worded] = /^(.*) \(default: (.*)\)$/.exec(description) ?? []
  const shown = value ?? (type === 'boolean' ? false : undefined)
  if (shown === undefined) return [isRequired ? 'required' : prose(` ${worded ?? ''}`).trim(), prose(meaning)]
  return [
    code(typeof shown === 'string' ? shown : JSON.stringify(shown).replaceAll(',', ', ')),
    prose(meaning),
  ]
}

/** @param {Field} field @param {string} name Dotted; empty for the job itself. @param {Map<string, string>} written The name of each section so far, by its keys. @returns {string} */
function sectionOf(field, name, written) {
  const mappings = mappingsOf(field)
  const tag = field.oneOf && Object.entries(mappings[0].properties ?? {}).find(([, key]) => key.const)?.[0]
  const tags = tag ? mappings.map(({ properties = {} }) => properties[tag]) : []
  /** Keys that are the same in several variants share a row. @type {Map<string, { cells: string[], kinds: string[] }>} */
  const rows = new Map()
  /** @type {string[]} */
  const inner = []
  for (const [variant, { properties = {}, required = [] }] of mappings.entries()) {
    for (const [key, child] of Object.entries(properties).filter(([key]) => key !== tag)) {
      const cells = [code(key), typeOf(child), ...defaultAndMeaning(child, required.includes(key))]
      if (mappingsOf(child).length > 0) {
        const keys = JSON.stringify(mappingsOf(child))
        const childName = written.get(keys) ?? (name ? `${name}${field.items ? '.*' : ''}.${key}` : key)
        if (!written.has(keys)) inner.push(sectionOf(child, childName, written.set(keys, childName)))
        const kind = child.items ? 'list of sections' : 'section'
        cells[1] = `[${kind}](#${childName.toLowerCase().replace(/[.*]/g, '')})`
        if (child.default)
          cells[2] = Object.entries(child.default)
            .map((pair) => code(pair.join(': ')))
            .join(', ')
      }
      const row = rows.get(cells.join()) ?? { cells, kinds: [] }
      if (tag) row.kinds.push(code(tags[variant].const))
      rows.set(cells.join(), row)
    }
  }
  const further = Object.hasOwn(explanations, name) ? `See ${explanations[name]}.` : ''
  return paragraphs(
    name ? `${name.includes('.') ? '###' : '##'} ${code(name)}` : '## The job',
    further,
    table(
      [code(tag), 'Meaning'],
      tags.map((each) => [code(each.const), prose(each.description ?? '')]),
    ),
    table(
      ['Key', 'For', 'Type', 'Default', 'Meaning'],
      Array.from(rows.values(), ({ cells: [key, ...rest], kinds }) => [
        key,
        tag && kinds.length === tags.length ? 'all' : kinds.join(', '),
        ...rest,
      ]),
    ),
    ...inner,
  )
}

/** @param {Field} schema */
export function jobReference(schema) {
  return paragraphs(introduction, sectionOf(schema, '', new Map()))
}
