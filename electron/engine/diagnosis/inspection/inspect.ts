// Scores one utterance with its stage's criterion, and gathers the tracks that the criterion and the recording give.
import type { Device } from '../../backend/device.ts'
import type { NamedSegment } from '../../corpus/corpus-types.ts'
import { skipCauseIn } from '../../corpus/corrections/apply.ts'
import { phoneHeldBy } from '../../corpus/corrections/pins.ts'
import { phoneOfUnitName } from '../../corpus/lattices/cntk-family.ts'
import { scoreAlone, type UtteranceScore } from '../../criteria/score-alone.ts'
import { unusableScores } from '../../criteria/sequence-criterion.ts'
import { criterionOf } from '../../criteria/stage-criterion.ts'
import { definitionOf } from '../../criteria/table.ts'
import { featureMap } from '../../criteria/tracks/maps.ts'
import type { OpenTrack, ReferenceAlignment } from '../../criteria/tracks/scored-utterance.ts'
import { spanOf } from '../../criteria/tracks/spans.ts'
import { isFile } from '../../formats/io/paths.ts'
import type { Matrix } from '../../formats/matrix.ts'
import { type FrameClock, nearestFrame, secondsAt } from '../../schema/frame-clock.ts'
import { CriterionConfig } from '../../schema/job/criterion.ts'
import { decodePath, type Outcome, skipped } from '../../schema/outcome.ts'
import { parseSettings } from '../../schema/parse-settings.ts'
import type { AnyPin, Correction } from '../../schema/run/corrections.ts'
import type { Dial, DialValues, Inspection } from '../../schema/view/inspection.ts'
import type { Span, TierTrack } from '../../schema/view/tracks.ts'
import { soundTracksOf } from '../sound/sound-tracks.ts'
import type { InspectedStage, LoadedUtterance, LoadRequest } from './inspected-stage.ts'

/** An inspection whose maps can still be cut into tiles. */
export interface OpenInspection extends Omit<Inspection, 'address' | 'moment' | 'recorded'> {
  readonly tracks: readonly OpenTrack[]
}

export interface InspectionRequest extends LoadRequest {
  readonly dials?: DialValues
  /** Gives the place that a recording has moved to. */
  readonly locate: (file: string) => string
  /** What training recorded. With no weights, it is what is shown. */
  readonly record?: Outcome
}

function softmaxOf(device: Device, { rows, cols, data }: Matrix): Matrix {
  const tensor = device.tensorOf(new Float32Array(data), rows, cols)
  device.kernels.logSoftmax(tensor, tensor)
  device.kernels.activate('exp', tensor, null, tensor)
  const softmax = tensor.read(new Float32Array(rows * cols))
  tensor.dispose()
  return { rows, cols, data: softmax }
}

function withDials(config: CriterionConfig, dials: readonly Dial[], asked: DialValues = {}): CriterionConfig {
  const turned = Object.entries(asked).filter(([key]) => dials.some((dial) => dial.key === key))
  if (turned.length === 0) return config
  const values = Object.fromEntries(turned)
  const tried = definitionOf(config).inspection.withDials?.(config, values) ?? { ...config, ...values }
  return parseSettings('criterion', CriterionConfig, tried)
}

function referenceOf(
  { supervision, segments, labelClock, scoreClock }: LoadedUtterance,
  score?: UtteranceScore,
): ReferenceAlignment {
  const spansOf = (
    tier: readonly NamedSegment[] | undefined,
    labelOf: (name: string) => string,
  ): Span[] | undefined =>
    tier?.length
      ? tier.map(({ name, firstFrame: start, frames }) =>
          spanOf(labelOf(name), { start, end: start + frames }, labelClock),
        )
      : undefined
  const labels = 'reason' in supervision ? undefined : supervision.reference
  const every = scoreClock.subsampling / labelClock.subsampling
  return {
    // A criterion that realigns the states says which it trained on.
    path: score?.labels ?? labels?.filter((_, frame) => frame % every === 0),
    phones: spansOf(segments?.phones, phoneOfUnitName),
    words: spansOf(segments?.words, (word) => word),
  }
}

function withPinsShown(tier: TierTrack, pins: readonly AnyPin[], clock: FrameClock): TierTrack {
  const phones = tier.segments.map(({ label, start }) => ({
    name: label,
    firstFrame: nearestFrame(clock, start),
  }))
  const pinOf = new Map(pins.map((pin) => [phoneHeldBy(pin, phones, clock), pin]))
  return { ...tier, segments: tier.segments.map((segment, index) => ({ ...segment, pin: pinOf.get(index) })) }
}

/** An excluded utterance is still scored, so that the user can see why it was excluded. */
function load(stage: InspectedStage, request: LoadRequest): LoadedUtterance {
  const utterance = stage.load(request)
  const included: Correction | undefined = request.correction && { ...request.correction, excluded: false }
  const cause = skipCauseIn(included)
  return cause ? { ...utterance, supervision: skipped(cause), words: [], segments: undefined } : utterance
}

export function inspect(stage: InspectedStage, device: Device, request: InspectionRequest): OpenInspection {
  const { key, correction, record } = request
  const { classes, setting, corpus, follows } = stage
  const utterance = load(stage, request)
  const { features, scores, logPriors, labelClock, scoreClock } = utterance
  const [supervision, skip] =
    'reason' in utterance.supervision ? [undefined, utterance.supervision] : [utterance.supervision]
  const { inspection } = definitionOf(stage.config)
  const dials = (supervision && inspection.dials?.(stage.config, supervision)) ?? []
  const config = withDials(stage.config, dials, request.dials)
  const rescore = (config: CriterionConfig): UtteranceScore | undefined => {
    if (!scores || !supervision) return undefined
    const criterion = criterionOf(config, { ...setting, logPriors: logPriors?.(config) })
    return scoreAlone(device, criterion, scores, supervision)
  }
  const tried = rescore(config)
  // An utterance that was left out before the stage began is not in its lists, and only its record says why.
  const wasLeftOut = skip?.cause?.kind === 'notInCorpus' && record?.status === 'skipped'
  const outcome = (request.step === null || wasLeftOut ? record : tried?.outcome) ?? skip ?? unusableScores
  const score = outcome.status === 'scored' ? tried : undefined

  const shown = inspection.tracks({
    config,
    clock: scoreClock,
    classes,
    words: utterance.words,
    supervision,
    reference: referenceOf(utterance, score),
    path: outcome.status === 'scored' && outcome.path ? decodePath(outcome.path) : undefined,
    posteriors: scores && softmaxOf(device, scores),
    score,
    rescore,
    lattice: () =>
      corpus?.lattices
        ? { labelled: corpus.lattices.loadLabelled(key), unitNames: corpus.lattices.hmm.unitNames }
        : undefined,
  })
  // Labels that mark no phones are moved state by state.
  const pinnedLevel = utterance.segments?.phones.length ? 'phones' : 'states'
  const pinnable = shown.tracks.find(
    (track): track is TierTrack =>
      follows.boundaries &&
      track?.kind === 'tier' &&
      track.source === 'reference' &&
      track.level === pinnedLevel,
  )
  const named = stage.idOf(key).sound
  const source = named && { ...named, file: request.locate(named.file) }
  const isMissing = source !== undefined && !isFile(source.file)
  const sound = soundTracksOf(isMissing ? undefined : source)
  return {
    seconds: Math.max(
      secondsAt(labelClock, features?.rows ?? 0),
      secondsAt(scoreClock, scores?.rows ?? 0),
      sound.seconds,
    ),
    frames: features?.rows ?? scores?.rows ?? 0,
    audio: sound.audio,
    missingAudio: isMissing ? source.file : undefined,
    outcome,
    transcript: { corpus: utterance.typed, isUsed: follows.words },
    correction,
    recognised: shown.recognised,
    tracks: [...sound.tracks, features && featureMap(features, labelClock), ...shown.tracks].flatMap(
      (track) =>
        pinnable && track === pinnable
          ? withPinsShown(pinnable, correction?.boundaries ?? [], labelClock)
          : (track ?? []),
    ),
    pinnable: pinnable && { track: pinnable.id, clock: labelClock },
    dials,
    warnings: [
      ...(wasLeftOut ? ['That was in this run. A new job tries it afresh, with its corrections.'] : []),
      ...sound.warnings,
      ...(utterance.warnings ?? []),
    ],
  }
}
