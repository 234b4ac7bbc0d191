// Alignment files in the window: other people's coming in, and ours going out.
import { listCorpus } from '../../corpus/layouts/list-corpus.ts'
import { type Alignment, mlfOfAlignment, tierOf } from '../../formats/alignments.ts'
import { writeCtm } from '../../formats/ctm.ts'
import { writeMlf } from '../../formats/htk/mlf.ts'
import { withPauses } from '../../formats/intervals.ts'
import { isFolder } from '../../formats/io/paths.ts'
import { quoted } from '../../formats/io/text.ts'
import { keyMatcher } from '../../formats/keys.ts'
import { writeTextGrid } from '../../formats/textgrid.ts'
import type { OpenedAnnotation } from '../../schema/view/annotation.ts'
import type { AlignmentFormat } from '../../schema/view/inspection.ts'
import type { AudioSource } from '../../schema/view/sound.ts'
import { soundTracksOf } from '../sound/sound-tracks.ts'

export type AudioFinder = (key: string) => AudioSource | undefined

/** Gives the recording of a key. `audio` is one recording, or a corpus. */
export function audioFinder(audio: string): AudioFinder {
  if (!isFolder(audio)) return () => ({ file: audio })
  const { utterances } = listCorpus(audio)
  const indexOf = keyMatcher(utterances.map(({ key }) => key))
  return (key) => utterances[indexOf(key) ?? -1]
}

export function openAnnotation(
  { key, duration, tiers }: Alignment,
  findAudio?: AudioFinder,
): OpenedAnnotation {
  const source = findAudio?.(key)
  const { audio, seconds, warnings } = soundTracksOf(source)
  const filled = tiers.map(({ name, points = false, intervals }) => ({
    name,
    points,
    intervals: points ? intervals : withPauses(intervals, duration),
  }))
  return {
    annotation: { key, start: 0, end: duration, tiers: filled, audio },
    seconds,
    warnings: findAudio && !source ? [`The audio folder has no recording named ${quoted(key)}.`] : warnings,
  }
}

export function writeAlignment(file: string, format: AlignmentFormat, alignment: Alignment): void {
  const { key, duration } = alignment
  switch (format) {
    case 'textgrid':
      return writeTextGrid(file, alignment)
    case 'ctm':
      return writeCtm(file, [{ key, duration, words: tierOf(alignment).intervals }])
    case 'mlf':
      return writeMlf(file, [mlfOfAlignment(alignment)])
  }
}
