import { readAudioInfo } from '../../formats/speech/audio.ts'
import { isUserError, messageOf } from '../../schema/errors.ts'
import type { AudioSource } from '../../schema/view/sound.ts'
import type { SoundTrack } from '../../schema/view/tracks.ts'

export interface SoundTracks {
  /** Absent if it cannot be read. */
  readonly audio?: AudioSource
  readonly seconds: number
  readonly tracks: readonly SoundTrack[]
  readonly warnings: readonly string[]
}

/** A recording that cannot be read costs only its own tracks. */
export function soundTracksOf(source: AudioSource | undefined): SoundTracks {
  if (!source) return { seconds: 0, tracks: [], warnings: [] }
  const { file, channel, start, end } = source
  const audio = { file, channel, start, end }
  try {
    const { samples, sampleRate } = readAudioInfo(file)
    const tracks: SoundTrack[] = [
      { kind: 'waveform', id: 'waveform', title: 'Waveform', audio },
      { kind: 'spectrogram', id: 'spectrogram', title: 'Spectrogram', audio },
    ]
    return {
      audio,
      seconds: Math.min(end ?? Infinity, samples / sampleRate) - (start ?? 0),
      tracks,
      warnings: [],
    }
  } catch (error) {
    if (!isUserError(error)) throw error
    return { seconds: 0, tracks: [], warnings: [`There is no sound: ${messageOf(error)}`] }
  }
}
