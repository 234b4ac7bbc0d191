// CNTK's SimpleNetworkBuilder as a job's model.
import type { ConfigBlock, ConfigItem } from '../../formats/cntk/config.ts'
import type { ModelConfigInput } from '../../schema/job/model.ts'
import { untranslated } from '../../schema/job/problems.ts'
import type { ImportNotes } from './notes.ts'

export type ImportedModel = ModelConfigInput | { readonly kind: typeof untranslated }

const activations = new Map<string, 'sigmoid' | 'tanh' | 'relu'>([
  ['sigmoid', 'sigmoid'],
  ['tanh', 'tanh'],
  ['rectifiedlinear', 'relu'],
])

function hiddenSizesOf(
  item: ConfigItem | undefined,
  notes: ImportNotes,
): { layers: number; width: number } | undefined {
  if (!item) return undefined
  const hidden = item.schedule().slice(1, -1)
  if (hidden.length === 0) {
    notes.leave(item, 'A built-in model needs a hidden layer, so choose the job’s model.')
    return undefined
  }
  const width = hidden.reduce((widest, size) => Math.max(widest, size))
  if (hidden.some((size) => size !== width))
    notes.leave(item, `Hidden layers are all of one width; the job has the widest, ${width}.`)
  return { layers: hidden.length, width }
}

function simpleModelOf(builder: ConfigBlock, notes: ImportNotes): ImportedModel {
  const sizes = hiddenSizesOf(builder.find('layerSizes'), notes)
  const leaveUnless = (name: string, kept: RegExp, reason: string): void => {
    const item = builder.find(name)
    if (item && !kept.test(item.text())) notes.leave(item, reason)
  }
  leaveUnless(
    'trainingCriterion',
    /^(CrossEntropy|Sequence)WithSoftmax$/i,
    'Not offered; see the stage’s criterion.',
  )
  leaveUnless(
    'evalCriterion',
    /^(ClassificationError|ErrorPrediction|CrossEntropyWithSoftmax)$/i,
    'Not offered.',
  )
  builder.find('needPrior')?.boolean() // Priors are always counted.
  if (!builder.find('applyMeanVarNorm')?.boolean()) {
    notes.leave(
      `${builder.path}.applyMeanVarNorm`,
      'It is off in this config, but a job always normalises its inputs.',
    )
  }
  const offered = /^(SIMPLENET|LSTM)$/i
  leaveUnless('rnnType', offered, 'Not offered; choose the job’s model.')
  const recurrence = builder.find('rnnType')?.text() ?? 'SIMPLENET'
  if (!sizes || !offered.test(recurrence)) return { kind: untranslated }
  if (/lstm/i.test(recurrence)) return { kind: 'lstm', ...sizes }

  const types = builder.find('layerTypes')
  const names = [...new Set(types?.list().map((name) => name.toLowerCase()) ?? ['sigmoid'])]
  const activation = activations.get(names[0]) ?? 'sigmoid'
  if (types && (names.length > 1 || !activations.has(names[0])))
    notes.leave(types, `All hidden layers use ${activation}.`)
  return { kind: 'dnn', ...sizes, activation }
}

/** Undefined if the action builds no network, and so goes on with the one before. */
export function importModel(action: ConfigBlock, notes: ImportNotes): ImportedModel | undefined {
  const builder = action.find('SimpleNetworkBuilder')
  if (builder) return simpleModelOf(builder.block(), notes)
  const languages = {
    NDLNetworkBuilder: 'NDL',
    BrainScriptNetworkBuilder: 'BrainScript',
    ExperimentalNetworkBuilder: 'BrainScript',
  }
  for (const [name, language] of Object.entries(languages)) {
    const item = action.find(name)
    if (!item) continue
    notes.leave(
      item,
      `A network in ${language} is not translated. Choose the job’s model, and check the stage’s criterion.`,
    )
    return { kind: untranslated }
  }
  return undefined
}
