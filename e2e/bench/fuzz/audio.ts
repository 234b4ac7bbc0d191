// Short recordings, which ffmpeg encodes.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { readAudio } from '../../../electron/engine/formats/speech/audio.ts'
import { sealPage } from '../../../electron/engine/formats/speech/compressed/ogg.ts'

const encoded = (flags, seconds) => (folder) => {
  const file = path.join(folder, 'clean')
  const tone = `-v error -f lavfi -i sine=r=8000:d=${seconds} -fflags +bitexact ${flags}`
  execFileSync('ffmpeg', [...tone.split(' '), file])
  return fs.readFileSync(file)
}

const read = (file) => [readAudio(file), readAudio(file, { start: 0.9, end: 1, channel: 0 })]

/** Mends the pages' checksums first, or no damage would get past them. */
function readOgg(file) {
  const bytes = fs.readFileSync(file)
  for (let at = 0; at + 27 <= bytes.length;) {
    const table = bytes.subarray(at + 27, at + 27 + bytes[at + 26])
    const end = table.reduce((sum, size) => sum + size, at + 27 + table.length)
    sealPage(bytes.subarray(at, end))
    at = end
  }
  fs.writeFileSync(file, bytes)
  return read(file)
}

const sphereHeader =
  'NIST_1A\n    128\nsample_rate -i 8000\nsample_count -i 20\nchannel_count -i 1\nsample_n_bytes -i 2\nend_head\n'

export const audioSamples = {
  WAV: [encoded('-f wav -c:a pcm_s24le -ac 2', 0.002), read],
  AIFF: [encoded('-f aiff -c:a pcm_f32be', 0.002), read],
  SPHERE: [sphereHeader.padEnd(168), read],
  FLAC: [encoded('-f flac -ac 2 -frame_size 64 -metadata_header_padding 0', 0.04), read],
  MP3: [encoded('-f mp3 -b:a 16k', 1), read],
  Opus: [encoded('-f ogg -c:a libopus -b:a 6k -page_duration 200000', 1), readOgg],
  Vorbis: [encoded('-f ogg -c:a libvorbis -page_duration 200000', 1), readOgg],
}
