// VCTK: txt/SPEAKER/KEY.txt, and wav48/SPEAKER/KEY.wav or wav48_silence_trimmed/SPEAKER/KEY_mic1.flac and _mic2.flac.
import path from 'node:path'
import { isRecordingName, type CorpusLayout } from '../layout.ts'
import { openTree, stemOf } from './tree.ts'

const transcriptName = /(?<=^|\/)txt\/(.+)\.txt$/i
const soundFolder = /(?<=^|\/)wav[^/]*\//i
const microphone = /_mic\d$/

export const vctk: CorpusLayout = (place) => {
  if (place.manifest) return undefined
  const labelOfTranscript = (name: string): string | undefined =>
    transcriptName.test(name) ? name.replace(transcriptName, '$1').normalize('NFC') : undefined
  const labelOfRecording = (name: string): string =>
    stemOf(name).replace(soundFolder, '').replace(microphone, '')
  const said = new Set(place.files().map(labelOfTranscript))
  if (!place.files().some((name) => isRecordingName(name) && said.has(labelOfRecording(name))))
    return undefined
  return openTree(place, {
    labelOfTranscript,
    labelOfRecording,
    newTranscript: (name) => `${stemOf(name).replace(soundFolder, 'txt/').replace(microphone, '')}.txt`,
    // Each microphone colours the sound in its own way, so each is normalised apart.
    speakerOf: (name) =>
      path.posix.basename(path.posix.dirname(name)) + (microphone.exec(stemOf(name))?.[0] ?? ''),
  })
}
