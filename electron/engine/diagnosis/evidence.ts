// Recomputes everything about one utterance from a run folder.
import { type Device, openDevice } from '../backend/device.ts'
import { scoreAlone, type UtteranceScore } from '../criteria/score-alone.ts'
import { unusableScores } from '../criteria/sequence-criterion.ts'
import type { Matrix } from '../formats/matrix.ts'
import { requireHmm } from '../corpus/lattices/source.ts'
import { readJob, readManifest } from '../runs/run-folder.ts'
import { type CriterionConfig, usesLattices } from '../schema/job/criterion.ts'
import type {
  Evidence,
  EvidenceRequest,
  EvidenceSource,
  FrameMatrix,
  WhatIf,
} from '../schema/view/evidence.ts'
import { criterionOf, logPriorsFor } from '../criteria/stage-criterion.ts'
import { stageIndexOf } from '../stages/trained-model.ts'
import { frameMatrixOf, latticeArcsOf, referenceOf } from './evidence-parts.ts'
import {
  openStoredSubjects,
  openTrainedSubjects,
  type Subject,
  type SubjectSource,
} from './evidence-subjects.ts'
import { isSkipped } from './utterance-material.ts'

function withWhatIf(
  config: CriterionConfig,
  { amf, lmf, wp, boost, delay }: WhatIf,
  { supervision }: Subject,
): CriterionConfig {
  if (config.kind === 'ctc') {
    const hasStarts = !isSkipped(supervision) && supervision.target?.starts !== undefined
    return hasStarts ? { ...config, delay: delay ?? config.delay } : config
  }
  if (!usesLattices(config)) return config
  const scaled = { ...config, amf: amf ?? config.amf, lmf: lmf ?? config.lmf, wp: wp ?? config.wp }
  if (scaled.kind !== 'mmi') return { ...scaled, boost: boost ?? scaled.boost }
  return boost ? { ...scaled, kind: 'boosted-mmi', boost } : scaled
}

function softmaxOf(device: Device, { rows, cols, data }: Matrix): FrameMatrix {
  const tensor = device.tensorOf(new Float32Array(data), rows, cols)
  device.kernels.logSoftmax(tensor, tensor)
  device.kernels.activate('exp', tensor, null, tensor)
  const softmax = tensor.read(new Float32Array(rows * cols))
  tensor.dispose()
  return { rows, cols, data: softmax }
}

function droppedFramesOf(config: CriterionConfig, { gamma, labels }: UtteranceScore): Uint8Array | undefined {
  if (!('frameDropThreshold' in config) || !gamma || !labels) return undefined
  return Uint8Array.from(labels, (label, frame) =>
    Number(gamma.data[frame * gamma.cols + label] < config.frameDropThreshold),
  )
}

function evidenceOf(
  device: Device,
  source: SubjectSource,
  staged: CriterionConfig,
  { key, step, whatIf = {} }: EvidenceRequest,
): Evidence {
  const subject = source.subject(key, step)
  const { scores, supervision, priors, featureSeconds } = subject
  const { subsampling, blank, classNames, corpus } = source
  const criterion = withWhatIf(staged, whatIf, subject)
  const scoreWith = (config: CriterionConfig): UtteranceScore | undefined => {
    if (!scores || isSkipped(supervision)) return undefined
    const setting = {
      subsampling,
      blank,
      hmm: () => corpus?.hmm ?? requireHmm({}),
      logPriors: priors && logPriorsFor(config, priors),
    }
    return scoreAlone(device, criterionOf(config, setting), scores, supervision)
  }
  const score = scoreWith(criterion)
  const scored = score?.outcome.status === 'scored' ? score : undefined
  // sMBR's own gamma is its error signal; the posteriors are those of MMI with the same settings.
  const occupancy =
    criterion.kind === 'smbr' && scored
      ? scoreWith({ ...criterion, kind: 'boosted-mmi', frameDropThreshold: 0 })?.gamma
      : scored?.gamma
  const hmm = blank === undefined ? corpus?.hmm : null
  const lattice = scored?.arcPosteriors && corpus?.lattices?.loadLabelled(key)
  return {
    key,
    criterion,
    step: subject.step,
    featureSeconds,
    frameSeconds: featureSeconds * subsampling,
    audio: subject.audio,
    features: subject.features && frameMatrixOf(subject.features),
    classes: { names: classNames, blank, phones: hmm?.phoneOfSenone },
    reference: referenceOf(subject, score, featureSeconds, subsampling),
    outcome: score?.outcome ?? (isSkipped(supervision) ? supervision : unusableScores),
    posteriors: scores && softmaxOf(device, scores),
    occupancy: occupancy && frameMatrixOf(occupancy),
    errorSignal: scored && frameMatrixOf(scored.gradient, -1),
    beam: scored?.beam,
    dropped: scored && droppedFramesOf(criterion, scored),
    lattice:
      lattice && hmm && scored.arcPosteriors
        ? latticeArcsOf(lattice, hmm.unitNames, scored.arcPosteriors)
        : undefined,
  }
}

export function openEvidence(
  folder: string,
  { trustModule }: { readonly trustModule?: string } = {},
): Promise<EvidenceSource> {
  const job = readJob(folder)
  const isStored = readManifest(folder).kind === 'scores'
  // One utterance is little work, and training may want the GPU and the other cores.
  const device = openDevice({ device: 'cpu', threads: 1 })
  const sources = new Map<number, SubjectSource>()
  return Promise.resolve({
    async evidence(request) {
      const index = stageIndexOf(job, request.stage, folder)
      const source =
        sources.get(index) ??
        (isStored
          ? openStoredSubjects(folder, job)
          : await openTrainedSubjects(folder, job, index, device, trustModule))
      sources.set(index, source)
      return evidenceOf(device, source, job.stages[index].criterion, request)
    },
    close() {
      for (const source of sources.values()) source.close()
      device.close()
    },
  })
}
