// A CNTK SGD block as a job's stage, with CNTK's defaults and its meaning of rates and momentum.
import type { ConfigBlock, ConfigItem } from '../../formats/cntk/config.ts'
import { InputError } from '../../schema/errors.ts'
import { type Schedule, valueInEpoch } from '../../schema/job/fields.ts'
import type { JobInput } from '../../schema/job/job.ts'
import type { ImportNotes } from './notes.ts'
import type { ImportedReader } from './reader.ts'

type Stage = JobInput['stages'][number]

/** A constant schedule is written as one number. */
function compact(schedule: Schedule): number | number[] {
  const values = schedule.slice(0, schedule.findLastIndex((value) => value !== schedule.at(-1)) + 2)
  return values.length === 1 ? values[0] : values
}

function combine(a: Schedule, b: Schedule, join: (a: number, b: number) => number): number[] {
  const length = Math.max(a.length, b.length)
  return Array.from({ length }, (_, index) => join(valueInEpoch(a, index + 1), valueInEpoch(b, index + 1)))
}

/** The one of several spellings of a setting that is given, and its place among them. */
function oneOf(sgd: ConfigBlock, ...names: string[]): [item: ConfigItem, index: number] | undefined {
  const given = names.flatMap((name, index) => {
    const item = sgd.find(name)
    return item ? [[item, index] as [ConfigItem, number]] : []
  })
  if (given.length > 1) {
    throw new InputError(
      `both ${given[0][0].name} and ${given[1][0].name} are set. Keep one.`,
      given[1][0].written,
    )
  }
  return given.at(0)
}

/** `sizes` is the number of frames in each epoch's minibatch, as CNTK counts them for rates and momentum. */
function minibatchOf(
  sgd: ConfigBlock,
  reader: ConfigBlock,
  imported: ImportedReader,
): { minibatch: Stage['minibatch']; sizes: Schedule } {
  const sizes = sgd.find('minibatchSize')?.schedule() ?? [256]
  const channels = reader.find('nbruttsineachrecurrentiter')?.schedule() ?? [1]
  const epochFrames = sgd.find('epochSize')?.number() || undefined
  const partial = (reader.find('minibatchMode')?.text() ?? 'partial').toLowerCase() === 'partial'
  const frames = compact(sizes)
  switch (imported.mode) {
    case 'frames':
      return {
        sizes,
        minibatch: { mode: 'frames', frames, dropPartial: partial ? undefined : true, epochFrames },
      }
    case 'utterances':
      return imported.hasDeserializers
        ? { sizes, minibatch: { mode: 'utterances', frames, epochFrames } }
        : {
            sizes,
            minibatch: { mode: 'utterances', utterances: compact(channels), fillGaps: true, epochFrames },
          }
    case 'truncated': {
      const steps = imported.hasDeserializers ? reader.find('truncationLength')?.number() : undefined
      if (steps === undefined) {
        const minibatch = { mode: 'truncated', frames, channels: compact(channels), epochFrames } as const
        return { sizes: combine(sizes, channels, (size, count) => size * count), minibatch }
      }
      const counts = sizes.map((size) => Math.max(1, Math.floor(size / steps)))
      return {
        sizes,
        minibatch: { mode: 'truncated', frames: steps, channels: compact(counts), epochFrames },
      }
    }
  }
}

/** Only a stage of shuffled frames has CNTK's minibatch size, so the others get their values for each frame. */
function optimizerOf(
  item: ConfigItem,
  sizes: Schedule,
  keepsSize: boolean,
  notes: ImportNotes,
): Stage['optimizer'] {
  const sgd = item.block()
  const rate = oneOf(sgd, 'learningRatesPerSample', 'learningRatesPerMB')
  if (!rate)
    throw new InputError(
      'there is no learning rate. Set learningRatesPerSample or learningRatesPerMB.',
      item.written,
    )
  const ratePer = (['frame', 'minibatch'] as const)[rate[1]]
  const rates = rate[0].schedule()

  const momentum = oneOf(sgd, 'momentumPerMB', 'momentumPerSample', 'momentumAsTimeConstant')
  const momentumAs = (['per-minibatch', 'per-frame', 'time-constant'] as const)[momentum?.[1] ?? 0]
  const momenta = momentum?.[0].schedule() ?? [0.9]
  if (momentum && momentumAs !== 'time-constant' && momenta.some((value) => value >= 1)) {
    throw new InputError(`${momentum[0].name} must be below 1.`, momentum[0].written)
  }

  const update = sgd.find('gradUpdateType')
  if (update && update.text().toLowerCase() !== 'none') {
    notes.leave(
      update,
      `${update.text()} is not offered, so the stage uses plain SGD. Try optimizer.kind: adam.`,
    )
  }
  const threshold = sgd.find('clippingThresholdPerSample')?.number() ?? Infinity
  const byElement = sgd.find('gradientClippingWithTruncation')?.boolean() ?? true
  return {
    kind: 'sgd',
    ...(ratePer === 'minibatch' && !keepsSize
      ? { rate: compact(combine(rates, sizes, (value, size) => value / size)), ratePer: 'frame' }
      : { rate: compact(rates), ratePer }),
    ...(momentumAs === 'per-minibatch' && !keepsSize
      ? {
          momentum: compact(combine(momenta, sizes, (value, size) => value ** (1 / size))),
          momentumAs: 'per-frame',
        }
      : { momentum: compact(momenta), momentumAs }),
    unitGain: true,
    nesterov: sgd.find('useNAG')?.boolean(),
    l1: sgd.find('L1RegWeight')?.number(),
    l2: sgd.find('L2RegWeight')?.number(),
    ...(threshold < Infinity && { clip: threshold, clipBy: byElement ? 'element' : 'parameter-norm' }),
  }
}

/** The criterion is a node of CNTK's network, so it is told from what the reader supplies. */
function criterionOf(sgd: ConfigBlock, { corpus, reader }: ImportedReader): Stage['criterion'] {
  if (reader.markBoundaries) return { kind: 'ctc', targets: 'frame-labels' }
  if (corpus.lattices === undefined) return { kind: 'cross-entropy' }
  const number = (name: string, fallback: number): number => sgd.find(name)?.number() ?? fallback
  const scales = {
    amf: number('seqGammarAMF', 14),
    lmf: number('seqGammarLMF', 14),
    wp: number('seqGammarWordPen', 0),
    realign: sgd.find('doReferenceAlign')?.boolean() ?? false,
    smoothing: number('hSmoothingWeight', 0.95),
  }
  const boost = number('seqGammarBMMIFactor', 0)
  if (sgd.find('seqGammarUsesMBR')?.boolean()) return { kind: 'smbr', boost, ...scales }
  const frameDropThreshold = number('frameDropThresh', 1e-10)
  return boost === 0
    ? { kind: 'mmi', ...scales, frameDropThreshold }
    : { kind: 'boosted-mmi', boost, ...scales, frameDropThreshold }
}

export function importStage(
  name: string,
  sgdItem: ConfigItem,
  reader: ConfigBlock,
  imported: ImportedReader,
  notes: ImportNotes,
): Stage {
  const sgd = sgdItem.block()
  const epochs = sgd.find('maxEpochs')?.number()
  if (epochs === undefined) throw new InputError('the SGD block has no maxEpochs. Add it.', sgdItem.written)
  const { minibatch, sizes } = minibatchOf(sgd, reader, imported)
  const optimizer = optimizerOf(sgdItem, sizes, imported.mode === 'frames', notes)
  return { name, criterion: criterionOf(sgd, imported), epochs, minibatch, optimizer }
}
