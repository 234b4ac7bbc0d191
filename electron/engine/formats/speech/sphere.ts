// NIST SPHERE: "NIST_1A", the header's size, lines "name -type value" up to "end_head", padding, then samples.
import { InputError } from '../../schema/errors.ts'
import { type ByteSource, readHead, requireBytes } from '../io/bytes.ts'
import { quoted } from '../io/text.ts'
import { type PcmLayout, pcmReader } from './pcm.ts'
import { type Recording, requirePlausible } from './recording.ts'

const mostHeaderBytes = 1 << 20
const codings = new Map<string, PcmLayout['coding']>([
  ['pcm', 'signed'],
  ['ulaw', 'mu-law'],
  ['mu-law', 'mu-law'],
  ['alaw', 'A-law'],
])

export function openSphere(source: ByteSource): Recording {
  const { file } = source
  const dataOffset = Number(/^NIST_1A\s+(\d+)/.exec(readHead(source, 32).toString('latin1'))?.[1])
  if (!(dataOffset <= mostHeaderBytes)) {
    throw new InputError('the SPHERE header does not give its size. Is the file damaged?', {
      file,
      offset: 8,
    })
  }
  requireBytes(source, 0, dataOffset)
  const [header] = readHead(source, dataOffset).toString('latin1').split('end_head')
  const fields = new Map(
    Array.from(header.matchAll(/^(\w+) +-\w+ +(\S+)/gm), ([, name, value]) => [name, value]),
  )

  const codingName = fields.get('sample_coding') ?? 'pcm'
  const byteOrder = fields.get('sample_byte_format') ?? '01'
  if (/shorten|shortpack|wavpack/.test(codingName + byteOrder)) {
    throw new InputError('this SPHERE file is compressed. Unpack it with "sph2pipe -f wav".', { file })
  }
  const coding = codings.get(codingName)
  const sampleRate = Number(fields.get('sample_rate'))
  const channels = Number(fields.get('channel_count') ?? 1)
  const sampleBytes = Number(fields.get('sample_n_bytes') ?? (coding === 'signed' ? 2 : 1))
  requirePlausible(file, sampleRate, channels)
  const littleEndian = byteOrder.startsWith('0')
  const readInto = coding && pcmReader(source, { coding, sampleBytes, littleEndian, channels, dataOffset })
  if (!readInto) {
    throw new InputError(
      `SPHERE coding ${quoted(codingName)} in ${sampleBytes} bytes is not supported. Convert it with "sph2pipe -f wav".`,
      { file },
    )
  }
  const stride = sampleBytes * channels
  const promised = Math.floor(Number(fields.get('sample_count')))
  const samples = promised > 0 ? promised : Math.floor((source.size - dataOffset) / stride)
  requireBytes(source, dataOffset, samples * stride)
  return { format: 'sphere', sampleRate, channels, samples, readInto }
}
