// Which utterance something is about. The name that a feature list or a record gives it is only a handle for looking
// this up: nothing reads meaning out of a key.
import { z } from 'zod'

/** The same key in two sets names two utterances. */
export const SetName = z.enum(['train', 'dev'])
export type SetName = z.output<typeof SetName>

/** Where an utterance's sound is. */
export const SoundSource = z.object({
  /** The name that its corpus gives the whole recording. */
  recording: z.string(),
  /** Absolute. The file may not exist. */
  file: z.string(),
  /** From 0. Absent for the mean of all channels. */
  channel: z.int().optional(),
  /** Seconds into the recording; by default, its start and its end. */
  start: z.number().optional(),
  end: z.number().optional(),
})
export type SoundSource = z.output<typeof SoundSource>

export const UtteranceId = z.object({
  set: SetName,
  /** As the user's corpus has it. An utterance's copies at other speeds share it. */
  key: z.string(),
  /** This copy is played so many times as fast as it was recorded. */
  speed: z.number(),
  /** Absent for ready-made features. */
  sound: SoundSource.optional(),
})
export type UtteranceId = z.output<typeof UtteranceId>
