import { create } from 'zustand'
import { type AudioSource, longestSoundSeconds } from '../../../electron/protocol/index.ts'
import type { Viewport } from '../../drawing/viewport.ts'
import { request } from '../../platform/requests.ts'

interface Playing {
  /** Seconds into the utterance. */
  readonly now: () => number
}

/** One sound plays at a time, whichever view asked for it. */
export const usePlayer = create<{ playing?: Playing }>(() => ({}))

let output: AudioContext | undefined
let playback = new AbortController()

export function stopSound(): void {
  playback.abort()
  usePlayer.setState({ playing: undefined })
}

export async function playSound(audio: AudioSource, stretch: Viewport): Promise<void> {
  stopSound()
  const { signal } = (playback = new AbortController())
  const speaker = (output ??= new AudioContext())
  try {
    for (let start = stretch.start; start < stretch.end; start += longestSoundSeconds) {
      const end = Math.min(stretch.end, start + longestSoundSeconds)
      const { sampleRate, samples } = await request('sound/samples', { audio, start, end })
      if (signal.aborted || samples.length === 0) return
      const buffer = new AudioBuffer({ length: samples.length, sampleRate })
      buffer.getChannelData(0).set(samples)
      const source = new AudioBufferSourceNode(speaker, { buffer })
      source.connect(speaker.destination)
      source.start()
      const offset = start - speaker.currentTime
      usePlayer.setState({
        playing: { now: () => Math.min(end, offset + speaker.currentTime) },
      })
      signal.onabort = () => source.stop()
      await new Promise((ended) => (source.onended = ended))
    }
  } finally {
    if (!signal.aborted) stopSound()
  }
}
