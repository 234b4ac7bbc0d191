import fs from 'node:fs'
import path from 'node:path'
import { LRUCache } from 'lru-cache'
import {
  type AudioFinder,
  audioFinder,
  openAnnotation,
  writeAlignment,
} from '../../../engine/diagnosis/annotation/annotation-files.ts'
import { Inspector, type UtteranceRequest } from '../../../engine/diagnosis/inspection/inspector.ts'
import { RecordingView } from '../../../engine/diagnosis/sound/recording-view.ts'
import { type Alignment, readAlignments } from '../../../engine/formats/alignments.ts'
import { quoted } from '../../../engine/formats/io/text.ts'
import { readAudio } from '../../../engine/formats/speech/audio.ts'
import { inputsOf } from '../../../engine/runs/inputs/fingerprints.ts'
import { recordMove } from '../../../engine/runs/moved-corpus.ts'
import { readJob } from '../../../engine/runs/run-folder.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import type { Annotation, OpenedAnnotation } from '../../../engine/schema/view/annotation.ts'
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

const recordingOf = cachedReader(2, (audio: AudioSource) => new RecordingView(readAudio(audio.file, audio)))
type Asked<Method extends keyof RecordingView> = (
  audio: AudioSource,
  ...args: Parameters<RecordingView[Method]>
) => ReturnType<RecordingView[Method]>

export const waveform: Asked<'waveform'> = (audio, ...args) => recordingOf(audio).waveform(...args)
export const spectrogram: Asked<'spectrogram'> = (audio, ...args) => recordingOf(audio).spectrogram(...args)
export const pitch: Asked<'pitch'> = (audio, ...args) => recordingOf(audio).pitch(...args)
export const formants: Asked<'formants'> = (audio, ...args) => recordingOf(audio).formants(...args)
export const samples: Asked<'samples'> = (audio, ...args) => recordingOf(audio).samples(...args)

const alignmentsIn = cachedReader(
  1,
  ({ file }): Map<string, Alignment> => new Map(Array.from(readAlignments(file), (each) => [each.key, each])),
)
const finderIn = cachedReader(1, ({ file }): AudioFinder => audioFinder(file))

export function keysIn(file: string): string[] {
  const keys = [...alignmentsIn({ file }).keys()]
  if (keys.length === 0) throw new InputError('holds no alignment.', { file })
  return keys
}

export function annotationIn(file: string, key: string, audio?: string): OpenedAnnotation {
  const alignment = alignmentsIn({ file }).get(key)
  if (!alignment) throw new InputError(`has no utterance ${quoted(key)}.`, { file })
  return openAnnotation(alignment, audio === undefined ? undefined : finderIn({ file: audio }))
}

export function exportAnnotation(
  { key, end, tiers }: Annotation,
  format: AlignmentFormat,
  file: string,
): void {
  writeAlignment(file, format, { key, duration: end, tiers })
}
