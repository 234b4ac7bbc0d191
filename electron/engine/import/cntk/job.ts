// Turns a .cntk config into a job: each training action becomes a stage. docs/tasks/from-cntk.md has the mapping.
import path from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { Document, isScalar, visit } from 'yaml'
import { type ConfigBlock, type ConfigItem, readCntkConfig } from '../../formats/cntk/config.ts'
import { keyOfFile } from '../../formats/io/paths.ts'
import { quoted } from '../../formats/io/text.ts'
import { InputError } from '../../schema/errors.ts'
import { Job, jobFormatVersion, type JobInput } from '../../schema/job/job.ts'
import { untranslated } from '../../schema/job/problems.ts'
import { type ImportedModel, importModel } from './model.ts'
import { ImportNotes, type LeftOut } from './notes.ts'
import { importReader } from './reader.ts'
import { importStage } from './stage.ts'

type WithModel<Holder> = Omit<Holder, 'model'> & { model?: ImportedModel }
type ImportedStage = WithModel<JobInput['stages'][number]>

export interface ImportedJob {
  /** Holds only what the config set, or what CNTK defaults differently. Paths are absolute. */
  readonly job: WithModel<Omit<JobInput, 'stages'>> & { stages: ImportedStage[] }
  readonly leftOut: readonly LeftOut[]
  /** Data files that the config names and that are not on this machine. */
  readonly missingFiles: readonly string[]
}

function trainingCommands(config: ConfigBlock, file: string, notes: ImportNotes): ConfigItem[] {
  const command = config.own('command')
  if (!command) throw new InputError('has no command. Add command=BLOCK to the command line.', { file })
  const training = command.list().flatMap((name) => {
    const item = config.own(name)
    if (!item)
      throw new InputError(`the command ${quoted(name)} has no block. Correct its name.`, command.written)
    const action = item.block().find('action')?.text() ?? ''
    if (/^train/i.test(action)) return [item]
    notes.leave(item, `The action ${quoted(action)} is not training.`)
    for (const inner of item.block().items) inner.used = true
    return []
  })
  if (training.length > 0) return training
  throw new InputError(
    'no command has a training action, so there is no job to make. Choose one with command=BLOCK.',
    command.written,
  )
}

function required(command: ConfigItem, name: string): ConfigItem {
  const item = command.block().find(name)
  if (!item) throw new InputError(`${command.name} has no ${name} block. Add one.`, command.written)
  return item
}

/** A job has one corpus, reader and device for all its stages. Where actions differ, the last wins. */
function mergeInto(
  shared: object,
  later: object,
  prefix: string,
  command: ConfigItem,
  notes: ImportNotes,
): void {
  const values = shared as Record<string, unknown>
  for (const [key, value] of Object.entries(later)) {
    if (value === undefined) continue
    if (values[key] !== undefined && !isDeepStrictEqual(values[key], value)) {
      notes.leave(
        `${prefix}${key}`,
        `All stages share it: ${JSON.stringify(values[key])} gave way to the value in ${command.name}.`,
      )
    }
    values[key] = value
  }
}

function machineOf(
  action: ConfigBlock,
  notes: ImportNotes,
): Pick<JobInput, 'device' | 'precision' | 'threads'> {
  const deviceId = action.find('deviceId')
  let device = 'auto'
  try {
    device = deviceId?.text().toLowerCase() ?? device
  } catch (error) {
    if (!deviceId || !(error instanceof InputError)) throw error
    notes.leave(deviceId, 'Its variable is not set, so the device is chosen when training starts.')
  }
  if (deviceId && Number(device) > 0) notes.leave(deviceId, 'Choose among GPUs with CUDA_VISIBLE_DEVICES.')
  const threads = action.find('numCPUThreads')?.number() ?? 0
  return {
    device: device === 'cpu' || Number(device) < 0 ? 'cpu' : Number(device) >= 0 ? 'cuda' : 'auto',
    precision: action.find('precision')?.text().toLowerCase() === 'double' ? 'float64' : 'float32',
    threads: threads > 0 ? threads : undefined,
  }
}

function dropoutOf(sgd: ConfigBlock, notes: ImportNotes): number {
  const item = sgd.find('dropoutRate')
  const rates = item?.schedule() ?? [0]
  const last = rates[rates.length - 1]
  if (item && rates.some((rate) => rate !== last))
    notes.leave(item, `Dropout has no schedule; the job has the last rate, ${last}.`)
  return last
}

function stageName(command: string, taken: readonly { name: string }[]): string {
  const base = command.replace(/[^\w-]/g, '_').replace(/^(?![a-z0-9])/i, 's')
  let name = base
  for (let copy = 2; taken.some((stage) => stage.name === name); copy++) name = `${base}-${copy}`
  return name
}

interface Network {
  /** Undefined if the action builds none. */
  readonly model: ImportedModel | undefined
  readonly dropout: number
}

/** One model a stage. A stage that builds none keeps the one before. */
function modelsOf(networks: readonly Network[], notes: ImportNotes): ImportedModel[] {
  let current: ImportedModel = { kind: untranslated }
  const firstDropout = networks[0].dropout
  return networks.map(({ model, dropout }) => {
    current = model ?? current
    // Stages that differ only in this would each need their model chosen.
    if (current.kind === untranslated && dropout !== firstDropout) {
      notes.leave(
        'dropoutRate',
        `Stages share the model that you choose, so ${dropout} gave way to ${firstDropout}.`,
      )
      dropout = firstDropout
    }
    return { ...current, ...(dropout > 0 && { dropout }) }
  })
}

const mostStages = 1000

/** `overrides` are `name=value` items, as on CNTK's command line. */
export function importCntkConfig(file: string, overrides: readonly string[] = []): ImportedJob {
  const config = readCntkConfig(file, overrides)
  const notes = new ImportNotes(file, path.resolve(config.own('currentDirectory')?.text() ?? '.'))
  const commands = trainingCommands(config, file, notes)
  if (commands.length > mostStages)
    throw new InputError(`has over ${mostStages} commands. Run fewer.`, { file })
  const machine: ReturnType<typeof machineOf> = {}
  const networks: Network[] = []
  const corpus: JobInput['corpus'] = {}
  const reader: NonNullable<JobInput['reader']> = {}
  const stages: ImportedStage[] = []

  for (const command of commands) {
    const action = command.block()
    const [readerItem, sgdItem] = [required(command, 'reader'), required(command, 'SGD')]
    const imported = importReader(readerItem, notes)
    const heldOutItem = action.find('cvReader')
    const heldOut = heldOutItem && importReader(heldOutItem, notes).corpus
    const dev = { devFeatures: heldOut?.features, devLabels: heldOut?.labels, devLattices: heldOut?.lattices }
    mergeInto(corpus, { ...imported.corpus, ...dev }, 'corpus.', command, notes)
    mergeInto(reader, imported.reader, 'reader.', command, notes)
    mergeInto(machine, machineOf(action, notes), '', command, notes)
    networks.push({ model: importModel(action, notes), dropout: dropoutOf(sgdItem.block(), notes) })
    stages.push(importStage(stageName(command.name, stages), sgdItem, readerItem.block(), imported, notes))
  }
  notes.leaveUnread(config)

  const models = modelsOf(networks, notes)
  const [model] = models
  stages.forEach((stage, index) => {
    if (!isDeepStrictEqual(models[index], model)) stage.model = models[index]
  })
  const job: ImportedJob['job'] = {
    version: jobFormatVersion,
    name: keyOfFile(file),
    ...machine,
    corpus,
    reader,
    model,
    stages,
  }
  const issue = Job.safeParse(job).error?.issues.find(
    ({ path: key }) => key.at(-2) !== 'model' || key.at(-1) !== 'kind',
  )
  if (issue)
    throw new InputError(
      `gives a job whose ${issue.path.join('.')} is wrong: ${issue.message}. Correct that setting.`,
      { file },
    )
  return { job, leftOut: notes.leftOut, missingFiles: [...notes.missingFiles] }
}

/** The job as YAML, under a comment that lists what was left out. */
export function formatImportedJob({ job, leftOut }: ImportedJob): string {
  const document = new Document(job, { aliasDuplicateObjects: false })
  visit(document, { Seq: (_, list) => void (list.flow = list.items.every(isScalar)) })
  const lines = leftOut.map(({ item, reason }) => `   ${item}: ${reason}`.replace(/[\r\n]+/g, ' '))
  document.commentBefore = [
    ' Imported from a CNTK config.',
    ...(lines.length > 0 ? [' Not carried over:'] : []),
    ...lines,
  ].join('\n')
  return document.toString({ lineWidth: 0, flowCollectionPadding: false })
}
