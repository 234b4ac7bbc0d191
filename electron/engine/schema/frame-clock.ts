// Frames to seconds and back. Frame n stands for the time from its own start to the start of frame n + 1.
import { z } from 'zod'

export const FrameClock = z
  .object({
    /** From one frame of features to the next. */
    shiftSeconds: z.number().positive(),
    /** Frames of features to one frame of this clock. */
    subsampling: z.int().min(1),
    /** When frame 0 starts. */
    offsetSeconds: z.number(),
  })
  .readonly()
export type FrameClock = z.output<typeof FrameClock>

export function clockOf(shiftSeconds: number, subsampling = 1, offsetSeconds = 0): FrameClock {
  return { shiftSeconds, subsampling, offsetSeconds }
}

/** Of the features that are computed here, and of HTK's and Kaldi's files unless they say otherwise. */
export const standardClock = clockOf(0.01)

/** The clock of a model that gives one frame for every `factor` of `clock`. */
export function subsampled(clock: FrameClock, factor: number): FrameClock {
  return { ...clock, subsampling: clock.subsampling * factor }
}

/** The clock of a segment that starts `seconds` into its recording, on the recording's time axis. */
export function startingAt(clock: FrameClock, seconds: number): FrameClock {
  return { ...clock, offsetSeconds: clock.offsetSeconds + seconds }
}

/** The clock of a copy that was played `speed` times as fast, on the original's time axis. */
export function atSpeed(clock: FrameClock, speed: number): FrameClock {
  return { ...clock, shiftSeconds: clock.shiftSeconds * speed }
}

export function secondsPerFrame({ shiftSeconds, subsampling }: FrameClock): number {
  return shiftSeconds * subsampling
}

/** When a frame starts. It is rounded to a nanosecond, so that frame 35 starts at 0.35 and not just after. */
export function secondsAt(clock: FrameClock, frame: number): number {
  return Math.round((clock.offsetSeconds + frame * secondsPerFrame(clock)) * 1e9) / 1e9
}

/** The frame whose start is nearest: for a boundary. */
export function nearestFrame(clock: FrameClock, seconds: number): number {
  return Math.round(framesUntil(clock, seconds))
}

/** The frame that is under way: for a pointer or a playhead. */
export function frameAt(clock: FrameClock, seconds: number): number {
  return Math.floor(framesUntil(clock, seconds))
}

/** How many frames last about this long. */
export function framesIn(clock: FrameClock, seconds: number): number {
  return Math.round(seconds / secondsPerFrame(clock))
}

/** Rounded to a millionth, since 0.29 / 0.01 is just under 29. */
function framesUntil(clock: FrameClock, seconds: number): number {
  return Math.round(((seconds - clock.offsetSeconds) / secondsPerFrame(clock)) * 1e6) / 1e6
}
