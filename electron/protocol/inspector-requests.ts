// The requests of the inspector and the editor: rows of the table in requests.ts.
import { z } from 'zod'
import { Correction, CorrectionChange, type SavedCorrections } from '../engine/schema/run/corrections.ts'
import {
  type AlignedStretch,
  type AlignerStatus,
  Annotation,
  AnnotationDocument,
  type GridFile,
  StretchRequest,
} from '../engine/schema/view/annotation.ts'
import { alignmentFormats, type Inspection, UtteranceAddress } from '../engine/schema/view/inspection.ts'
import {
  AudioSource,
  type Contours,
  FormantSettings,
  PitchSettings,
  type Sound,
  SpectrogramSettings,
  type WaveformTile,
} from '../engine/schema/view/sound.ts'
import { type MapTile, TimeWindow } from '../engine/schema/view/tracks.ts'

const path = z.string().min(1)
const format = z.enum(alignmentFormats)
const ofRun = z.strictObject({ folder: path })
const ofUtterance = z.strictObject({ address: UtteranceAddress })
const ofStretch = z.strictObject({ audio: AudioSource, start: z.number().min(0), end: z.number().min(0) })
const ofWindow = z.strictObject({ audio: AudioSource, window: TimeWindow })

export const inspectorRequestSchemas = {
  'utterance/open': ofUtterance,
  'utterance/map': ofUtterance.extend({ track: z.string(), window: TimeWindow }),
  'utterance/export': ofUtterance.extend({ format }),
  'utterance/missing-input': ofRun,
  'utterance/find-input': ofRun.extend({ missing: path }),
  'corrections/read': ofRun,
  'corrections/change': ofRun.extend({ key: z.string(), change: CorrectionChange }),
  'corrections/replace': ofRun.extend({ utterances: z.array(Correction).readonly() }),
  'sound/waveform': ofWindow,
  'sound/spectrogram': ofWindow.extend({ settings: SpectrogramSettings }),
  'sound/pitch': ofStretch.extend({ settings: PitchSettings }),
  'sound/formants': ofStretch.extend({ settings: FormantSettings }),
  'sound/samples': ofStretch,
  'annotation/keys': z.strictObject({ file: path }),
  'annotation/open': z.strictObject({ file: path, key: z.string(), audio: path.optional() }),
  'annotation/reopen': z.strictObject({ id: z.string() }),
  'annotation/keep': z.strictObject({ document: AnnotationDocument }),
  'annotation/discard': z.strictObject({ id: z.string() }),
  'annotation/save': z.strictObject({ document: AnnotationDocument, asksWhere: z.boolean() }),
  'annotation/realign': z.strictObject({
    model: path,
    audio: AudioSource,
    pieces: z.array(StretchRequest).readonly(),
  }),
  'annotation/export': z.strictObject({ annotation: Annotation, format }),
  'aligner/status': z.strictObject({}),
  'aligner/start': z.strictObject({ model: path, paths: z.array(path).min(1).readonly() }),
  'aligner/stop': z.strictObject({}),
  'aligner/save-all': z.strictObject({}),
} satisfies Record<keyof InspectorResponses, z.ZodType>

/** The file that was written; undefined if the user cancelled. */
type SavedFile = string | undefined

export interface InspectorResponses {
  'utterance/open': Inspection
  'utterance/map': MapTile
  'utterance/export': SavedFile
  /** A file or folder of the run's corpus that is no longer where the job had it. */
  'utterance/missing-input': string | undefined
  /** Asks the user where it has gone. False if they cancel. */
  'utterance/find-input': boolean
  'corrections/read': SavedCorrections
  'corrections/change': SavedCorrections
  'corrections/replace': SavedCorrections
  'sound/waveform': WaveformTile
  'sound/spectrogram': MapTile
  'sound/pitch': Contours
  'sound/formants': Contours
  'sound/samples': Sound
  'annotation/keys': string[]
  /** With its unsaved work, if it has any. */
  'annotation/open': AnnotationDocument
  'annotation/reopen': AnnotationDocument
  'annotation/keep': void
  /** False if the user, being asked, keeps it. */
  'annotation/discard': boolean
  /** Undefined if the user cancels. */
  'annotation/save': GridFile | undefined
  'annotation/realign': AlignedStretch[]
  'annotation/export': SavedFile
  'aligner/status': AlignerStatus
  'aligner/start': void
  'aligner/stop': void
  /** The folder. */
  'aligner/save-all': SavedFile
}
