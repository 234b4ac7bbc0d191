import type { Corpus } from '../corpus/corpus.ts'
import type { Precision } from '../schema/device.ts'
import { CorpusStreams } from './corpus-streams.ts'
import type { Minibatch } from './minibatch.ts'
import { enumerateList } from './packers/list-enumerator.ts'
import type { PackedMinibatch } from './packers/packer.ts'
import { SequencePacker } from './packers/sequence-packer.ts'

/** These utterances as one minibatch, in memory of its own. Throws an `InputError` if one is unknown or unusable. */
export function minibatchOf(
  corpus: Corpus,
  keys: readonly string[],
  precision: Precision = 'float32',
): Minibatch {
  if (keys.length === 0) throw new RangeError('A minibatch needs at least one utterance.')
  const whole = keys.map((key) => corpus.loadWhole(key))
  const streams = new CorpusStreams(corpus.index, precision, undefined)
  const sequences = whole.map(({ loaded }) => ({ data: streams.dataOf(loaded) }))
  const packer = new SequencePacker(enumerateList(streams.inputs, sequences), streams.outputs, 1)
  packer.configure({ size: keys.length, counting: 'sequences' })
  const packed = packer.read() as PackedMinibatch
  const idOfRow = packed.idOfRow.map((id) => (id < 0 ? id : whole[id].loaded.index))
  return streams.minibatchOf(
    { ...packed, idOfRow },
    whole.map(({ supervised }) => supervised),
    [],
  )
}
