// Alignment files as documents that the window edits, and the way back to files.
import fs from 'node:fs'
import path from 'node:path'
import { type Alignment, ctmOfAlignment, mlfOfAlignment } from '../../formats/alignments.ts'
import { writeCtm } from '../../formats/ctm.ts'
import { writeMlf } from '../../formats/htk/mlf.ts'
import { withSource } from '../../formats/io/bytes.ts'
import { isFile, keyOfFile } from '../../formats/io/paths.ts'
import { audioFormatOf } from '../../formats/speech/audio.ts'
import { covering, writeTextGrid } from '../../formats/textgrid.ts'
import type { Annotation, AnnotationDocument, Doubt, GridFile } from '../../schema/view/annotation.ts'
import type { AlignmentFormat } from '../../schema/view/inspection.ts'
import type { AudioSource } from '../../schema/view/sound.ts'
import { soundTracksOf } from '../sound/sound-tracks.ts'

export function annotationOf(
  { key, start = 0, duration: end, tiers }: Alignment,
  doubtful: readonly Doubt[] = [],
): Annotation {
  const filled = tiers.map(({ name, points = false, intervals, domain }) => ({
    name,
    points,
    domain,
    intervals: points ? intervals : covering(intervals, domain ?? { start, end }),
  }))
  return { key, start, end, tiers: filled, doubtful }
}

export function alignmentOfAnnotation({ key, start, end, tiers }: Annotation): Alignment {
  return { key, start, duration: end, tiers }
}

export function recordingOf(
  source: AudioSource | undefined,
): Pick<AnnotationDocument, 'recording' | 'warnings'> {
  const { audio, seconds, warnings } = soundTracksOf(source)
  return { recording: audio && { audio, seconds }, warnings }
}

/** The recording that has a file's name and lies in its folder. */
export function recordingBeside(file: string): AudioSource | undefined {
  const folder = path.dirname(file)
  const namesakes = fs
    .readdirSync(folder)
    .filter((name) => keyOfFile(name) === keyOfFile(file))
    .map((name) => path.join(folder, name))
  const found = namesakes.find((other) => isFile(other) && withSource(other, audioFormatOf) !== undefined)
  return found === undefined ? undefined : { file: found }
}

export function gridFileOf(file: string): GridFile {
  const status = fs.statSync(file, { throwIfNoEntry: false })
  return { file, stamp: `${status?.size} ${status?.mtimeMs}` }
}

export function writeAlignment(file: string, format: AlignmentFormat, alignment: Alignment): void {
  switch (format) {
    case 'textgrid':
      return writeTextGrid(file, alignment)
    case 'ctm':
      return writeCtm(file, ctmOfAlignment(alignment))
    case 'mlf':
      return writeMlf(file, [mlfOfAlignment(alignment)])
  }
}
