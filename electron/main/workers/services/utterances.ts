import fs from 'node:fs'
import path from 'node:path'
import { LRUCache } from 'lru-cache'
import {
  alignmentOfAnnotation,
  annotationOf,
  gridFileOf,
  recordingBeside,
  recordingOf,
  writeAlignment,
} from '../../../engine/diagnosis/annotation/documents.ts'
import { audioFinder } from '../../../engine/diagnosis/scores/recordings.ts'
import { detectFormat } from '../../../engine/formats/detect.ts'
import { Inspector, type UtteranceRequest } from '../../../engine/diagnosis/inspection/inspector.ts'
import { RecordingView } from '../../../engine/diagnosis/sound/recording-view.ts'
import { openSamples } from '../../../engine/diagnosis/sound/sample-source.ts'
import { type Alignment, readAlignments } from '../../../engine/formats/alignments.ts'
import { isFile } from '../../../engine/formats/io/paths.ts'
import { quoted } from '../../../engine/formats/io/text.ts'
import { inputsOf } from '../../../engine/runs/inputs/fingerprints.ts'
import { recordMove } from '../../../engine/runs/moved-corpus.ts'
import { readJob } from '../../../engine/runs/run-folder.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import type { Annotation, AnnotationDocument } from '../../../engine/schema/view/annotation.ts'
import type { AlignmentFormat } from '../../../engine/schema/view/inspection.ts'
import type { AudioSource } from '../../../engine/schema/view/sound.ts'

export {
  changeCorrection,
  readSavedCorrections,
  replaceCorrections,
} from '../../../engine/runs/corrections/run-corrections.ts'

const inspector = new Inspector()

export const open = inspector.open.bind(inspector)
export const tile = inspector.tile.bind(inspector)

export async function exportUtterance(
  request: UtteranceRequest,
  format: AlignmentFormat,
  file: string,
): Promise<void> {
  writeAlignment(file, format, await inspector.alignment(request))
}

export function missingInput(folder: string): string | undefined {
  const job = readJob(folder)
  return job.stages
    .flatMap((stage) => inputsOf(job, stage))
    .find(
      ({ key, holds, location }) =>
        key.startsWith('corpus.') &&
        holds !== 'recordings' &&
        path.isAbsolute(location) &&
        !location.includes('*') &&
        !fs.existsSync(location),
    )?.location
}

export function inputFound(folder: string, missing: string, chosen: string): void {
  recordMove(folder, missing, chosen)
  inspector.forget()
}

/** Keeps what `read` made of the last few sources, until their files change. */
function cachedReader<Source extends { file: string }, Value extends object>(
  max: number,
  read: (source: Source) => Value,
): (source: Source) => Value {
  const cache = new LRUCache<string, Value, Source>({
    max,
    memoMethod: (_name, _stale, { context }) => read(context),
  })
  return (source) => {
    const name = JSON.stringify([source, fs.statSync(source.file, { throwIfNoEntry: false })?.mtimeMs])
    return cache.memo(name, { context: source } as Parameters<typeof cache.memo>[1] & object)
  }
}

const viewOf = cachedReader(2, (audio: AudioSource) => new RecordingView(openSamples(audio)))
type Asked<Method extends keyof RecordingView> = (
  audio: AudioSource,
  ...args: Parameters<RecordingView[Method]>
) => ReturnType<RecordingView[Method]>

export const waveform: Asked<'waveform'> = (audio, ...args) => viewOf(audio).waveform(...args)
export const spectrogram: Asked<'spectrogram'> = (audio, ...args) => viewOf(audio).spectrogram(...args)
export const pitch: Asked<'pitch'> = (audio, ...args) => viewOf(audio).pitch(...args)
export const formants: Asked<'formants'> = (audio, ...args) => viewOf(audio).formants(...args)
export const samples: Asked<'samples'> = (audio, ...args) => viewOf(audio).samples(...args)

const alignmentsIn = cachedReader(
  1,
  ({ file }): Map<string, Alignment> => new Map(Array.from(readAlignments(file), (each) => [each.key, each])),
)
const finderIn = cachedReader(1, ({ file, keys }: { file: string; keys: string[] }) =>
  audioFinder(
    file,
    keys.map((key) => ({ key, frames: 0 })),
  ),
)

export function keysIn(file: string): string[] {
  const keys = [...alignmentsIn({ file }).keys()]
  if (keys.length === 0) throw new InputError('holds no alignment.', { file })
  return keys
}

export { gridFileOf }

/** `audio` is its recording, or a corpus that has it. A TextGrid's may simply lie beside it. */
export function documentIn(file: string, key: string, audio?: string): AnnotationDocument {
  const alignment = alignmentsIn({ file }).get(key)
  if (!alignment) throw new InputError(`has no utterance ${quoted(key)}.`, { file })
  const home = isFile(file) && detectFormat(file) === 'textgrid' ? gridFileOf(file) : undefined
  const source =
    audio === undefined ? home && recordingBeside(file) : finderIn({ file: audio, keys: keysIn(file) })(key)
  return {
    id: JSON.stringify([file, key]),
    annotation: annotationOf(alignment),
    ...recordingOf(source),
    ...(audio !== undefined &&
      !source && { warnings: [`There is no recording named ${quoted(key)} in ${audio}.`] }),
    home,
    isSaved: true,
  }
}

export function exportAnnotation(annotation: Annotation, format: AlignmentFormat, file: string): void {
  writeAlignment(file, format, alignmentOfAnnotation(annotation))
}
