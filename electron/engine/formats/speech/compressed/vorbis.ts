// Vorbis in Ogg: the identification, comment and setup packets, then sound. A granule is a sample.
import type { ByteSource } from '../../io/bytes.ts'
import { damaged, type Recording, requirePlausible } from '../recording.ts'
import { freshDecoder } from './decoder.ts'
import { oggReader, openOgg } from './ogg.ts'

const identificationBytes = 30

export function openVorbis(source: ByteSource): Recording {
  const stream = openOgg(source, 3)
  const [identification, , setup] = stream.headers
  if (identification.length < identificationBytes) throw damaged(source, 'Vorbis', 0)
  const channels = identification[11]
  const sampleRate = identification.readUInt32LE(12)
  requirePlausible(source.file, sampleRate, channels)
  const codec = { name: 'Vorbis', identification, setup } as const
  // Only the decoder knows how long a Vorbis packet lasts.
  const { opening } = stream
  const planes = opening && freshDecoder(source, codec)(opening.packets, opening.page.offset)
  if (planes && planes.length !== channels) throw damaged(source, 'Vorbis', 0)
  const timing = { sampleRate, granulesPerSample: 1, openingGranules: planes?.[0].length ?? 0, preSkip: 0 }
  return { format: 'vorbis', sampleRate, channels, ...oggReader(source, stream, codec, timing) }
}
