import fs from 'node:fs'
import { type Alignment, readAlignments } from '../../formats/alignments.ts'
import { quoted } from '../../formats/io/text.ts'
import { listCheckpoints, readJob, readManifest } from '../../runs/run-folder.ts'
import { correctionsOfRun } from '../../runs/view/corrections-file.ts'
import { RecentlyUsed } from '../../runs/view/recently-used.ts'
import { InputError } from '../../schema/errors.ts'
import type { EvidenceSource } from '../../schema/view/evidence.ts'
import type {
  AlignmentFormat,
  AnnotationSubject,
  Inspection,
  MapKind,
  MapTile,
  RunSubject,
  Sound,
  Subject,
  TimeWindow,
  WaveformTile,
} from '../../schema/view/inspection.ts'
import type { UtteranceRecord } from '../../schema/run/run.ts'
import { openEvidence } from '../evidence.ts'
import { audioFinder, exportAlignment, inspectAlignment } from './annotations.ts'
import { inspect, type OpenUtterance } from './open-utterance.ts'
import { SoundTrack } from './sound-track.ts'

/** A subject, with the record that it names. */
export interface RecordedSubject {
  readonly subject: Subject
  readonly record?: UtteranceRecord
}

interface OpenRun {
  readonly stages: readonly string[]
  readonly source: EvidenceSource
}

/** Changes when a file does, or a run folder is made anew. */
function versionOf(file: string): string {
  return `${fs.statSync(file).mtimeMs} ${file}`
}

/** Answers the window's questions about utterances, keeping the last few runs, recordings and utterances open. */
export class Inspector {
  private readonly runs = new RecentlyUsed<Promise<OpenRun>>(
    2,
    (run) =>
      void run.then(
        ({ source }) => source.close(),
        () => {},
      ),
  )
  private readonly utterances = new RecentlyUsed<Promise<OpenUtterance>>(4)
  private readonly sounds = new RecentlyUsed<SoundTrack>(2)
  private readonly annotations = new RecentlyUsed<Map<string, Alignment>>(1)
  private readonly audioFinders = new RecentlyUsed<ReturnType<typeof audioFinder>>(1)

  private readonly trustedModules = new Map<string, string | undefined>()

  /** Always computes afresh, since the files may have changed. `trustModule` is the run's model code, if it may run. */
  async open({ subject, record }: RecordedSubject, trustModule?: string): Promise<Inspection> {
    if (subject.kind === 'run') this.trustedModules.set(subject.folder, trustModule)
    const settled =
      subject.kind === 'run'
        ? { ...subject, step: subject.step ?? (await this.nearestCheckpoint(subject, record)) }
        : subject
    this.utterances.forget(nameOf(settled))
    return (await this.utteranceOf({ subject: settled, record })).inspection
  }

  async map(of: RecordedSubject, kind: MapKind, window: TimeWindow): Promise<MapTile> {
    const tileOf = (await this.utteranceOf(of)).maps[kind]
    if (!tileOf) throw new InputError(`${quoted(of.subject.key)} has no ${kind}.`)
    return tileOf(window)
  }

  async waveform(of: RecordedSubject, window: TimeWindow): Promise<WaveformTile> {
    return (await this.soundOf(of)).waveform(window)
  }

  async sound(of: RecordedSubject, start: number, end: number): Promise<Sound> {
    return (await this.soundOf(of)).sound(start, end)
  }

  async save(of: RecordedSubject, format: AlignmentFormat, file: string): Promise<void> {
    const { subject } = of
    const corrections = subject.kind === 'run' ? correctionsOfRun(subject.folder) : []
    const { inspection } = await this.utteranceOf(of)
    exportAlignment(file, format, inspection, corrections.find(({ key }) => key === subject.key)?.boundaries)
  }

  keysIn(file: string): string[] {
    const keys = [...this.alignmentsIn(file).keys()]
    if (keys.length === 0) throw new InputError('holds no alignment.', { file })
    return keys
  }

  private async soundOf(of: RecordedSubject): Promise<SoundTrack> {
    const { sound } = await this.utteranceOf(of)
    if (!sound) throw new InputError(`${quoted(of.subject.key)} has no recording.`)
    return sound
  }

  private utteranceOf({ subject, record }: RecordedSubject): Promise<OpenUtterance> {
    return this.utterances.getAwaited(nameOf(subject), async () => {
      if (subject.kind === 'annotation') return this.annotated(subject)
      const { folder, stage, key, step, whatIf } = subject
      const evidence = await (await this.runOf(folder)).source.evidence({ stage, key, step, whatIf })
      // The record still picks the checkpoint, but what-if settings need an alignment of their own.
      return inspect(evidence, whatIf ? undefined : record, (audio) =>
        this.sounds.get(`${versionOf(audio.file)} ${audio.start} ${audio.end}`, () => SoundTrack.read(audio)),
      )
    })
  }

  private runOf(folder: string): Promise<OpenRun> {
    return this.runs.getAwaited(`${readManifest(folder).createdAt} ${folder}`, async () => ({
      stages: readJob(folder).stages.map(({ name }) => name),
      source: await openEvidence(folder, { trustModule: this.trustedModules.get(folder) }),
    }))
  }

  /** Without a record, the newest. */
  private async nearestCheckpoint(
    { folder, stage }: RunSubject,
    record: UtteranceRecord | undefined,
  ): Promise<number | undefined> {
    const stageIndex = (await this.runOf(folder)).stages.indexOf(stage)
    const steps = listCheckpoints(folder).flatMap((checkpoint) =>
      checkpoint.stage === stageIndex ? checkpoint.step : [],
    )
    if (record?.status !== 'scored') return steps.at(-1)
    return steps.sort((a, b) => Math.abs(a - record.step) - Math.abs(b - record.step) || b - a).at(0)
  }

  private alignmentsIn(file: string): Map<string, Alignment> {
    return this.annotations.get(
      versionOf(file),
      () => new Map(Array.from(readAlignments(file), (alignment) => [alignment.key, alignment])),
    )
  }

  private annotated({ file, audio, key }: AnnotationSubject): OpenUtterance {
    const alignment = this.alignmentsIn(file).get(key)
    if (!alignment) throw new InputError(`has no utterance ${quoted(key)}.`, { file })
    return inspectAlignment(
      alignment,
      audio === undefined ? undefined : this.audioFinders.get(versionOf(audio), () => audioFinder(audio)),
    )
  }
}

/** The same for equal subjects, whatever the order of their fields. */
function nameOf(subject: Subject): string {
  if (subject.kind === 'annotation') return JSON.stringify([subject.file, subject.audio, subject.key])
  const { folder, stage, key, step, record, whatIf } = subject
  return JSON.stringify([folder, stage, key, step, record, whatIf])
}
