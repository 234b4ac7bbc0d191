// What aligns the corpus for an HMM stage: the fast start's Gaussians, or the network of a stage before.
import fs from 'node:fs'
import path from 'node:path'
import type { NetworkModel } from '../../acoustic/network-model.ts'
import { transcriptGraph } from '../../automata/transcript-graph.ts'
import { writeFeatureList } from '../../corpus/prepared/feature-index.ts'
import type { FloatMatrix } from '../../formats/matrix.ts'
import { readSafetensors, writeSafetensors } from '../../formats/safetensors.ts'
import type { Lexicon } from '../../text/lexicon.ts'
import { parseHmmModel } from '../../hmm/files.ts'
import type { HmmModel } from '../../hmm/model.ts'
import { hmmSpeller } from '../../hmm/speller.ts'
import { align, type Alignment } from '../../recognition/alignment/align.ts'
import {
  fastStart,
  fastStartFrames,
  framesAtOnce,
  type GaussianModel,
  spreadSample,
} from '../../recognition/alignment/fast-start.ts'
import { alignWithGaussians, inBatches } from '../../recognition/alignment/mixtures.ts'
import { beginActivity, type Session } from '../../runs/session/session.ts'
import type { Skipped } from '../../schema/outcome.ts'
import type { Speller } from '../../text/speller.ts'
import type { Alignable, AlignableSet } from './alignable.ts'

export interface Aligned {
  readonly utterance: Alignable
  readonly alignment: Alignment | Skipped
  /** A network's log-likelihoods. */
  readonly scores?: FloatMatrix
}

export interface AlignmentSource {
  /** Of three states a phone. */
  readonly hmm: HmmModel
  readonly speller: Speller
  /** In order, a few at a time. One that cannot be scored is passed over. */
  align(set: AlignableSet, utterances: readonly Alignable[]): AsyncIterable<Aligned[]> | Iterable<Aligned[]>
}

export const framesOf = ({ frames }: Alignable): number => frames

/** Gives `alignAll` the utterances that have a graph. */
function alignBatch<Item extends Omit<Aligned, 'alignment'>>(
  speller: Speller,
  batch: readonly Item[],
  alignAll: (
    requests: (Item & Pick<Parameters<typeof align>[0][0], 'transcript' | 'pins'>)[],
  ) => Aligned['alignment'][],
): Aligned[] {
  const graphs = batch.map(({ utterance }) => transcriptGraph(speller, utterance.words))
  const alignments = alignAll(
    graphs.flatMap((transcript, at) =>
      transcript.status === 'built' ? { ...batch[at], transcript, pins: batch[at].utterance.pins } : [],
    ),
  )
  let next = 0
  return graphs.map((graph, at) => ({
    ...batch[at],
    alignment: graph.status === 'built' ? alignments[next++] : graph,
  }))
}

function writeGaussians(file: string, { hmm, mixtures }: GaussianModel): void {
  const { dimension, means, scales, peaks, firstGaussian } = mixtures
  const tensors = new Map([
    ['means', { shape: [peaks.length, dimension], data: means }],
    ['scales', { shape: [peaks.length, dimension], data: scales }],
    ['peaks', { shape: [peaks.length], data: peaks }],
    ['firstGaussian', { shape: [firstGaussian.length], data: Float32Array.from(firstGaussian) }],
  ])
  writeSafetensors(file, { tensors, metadata: { hmm: JSON.stringify(hmm.data) } })
}

function readGaussians(file: string): GaussianModel {
  const { tensors, metadata } = readSafetensors(file)
  const [means, scales, peaks, first] = ['means', 'scales', 'peaks', 'firstGaussian'].map(
    (name) => new Float32Array(tensors.get(name)?.data ?? []),
  )
  const dimension = means.length / peaks.length
  const mixtures = { dimension, means, scales, peaks, firstGaussian: Int32Array.from(first) }
  return { hmm: parseHmmModel(metadata.hmm, file), mixtures }
}

function trainGaussians(session: Session, training: AlignableSet, lexicon: Lexicon): GaussianModel {
  const { job, device } = session
  const onProgress = beginActivity(session, 'Fast start')
  const examples = spreadSample(training.originals, framesOf, fastStartFrames).map((utterance) => {
    onProgress(0)
    return { words: utterance.words, features: training.cepstraOf(utterance) }
  })
  return fastStart(examples, lexicon, { ...job.hmm, threads: device.threads, onProgress })
}

const gaussiansFileOf = (folder: string): string => path.join(folder, 'gaussians.safetensors')

export function gaussiansOfRun(folder: string): GaussianModel {
  return readGaussians(gaussiansFileOf(folder))
}

/** The Gaussians are trained once in a run, and kept. */
export function gaussianSource(session: Session, training: AlignableSet, lexicon: Lexicon): AlignmentSource {
  const file = gaussiansFileOf(session.folder)
  if (!fs.existsSync(file)) writeGaussians(file, trainGaussians(session, training, lexicon))
  const { hmm, mixtures } = readGaussians(file)
  const speller = hmmSpeller(hmm, lexicon)
  return {
    hmm,
    speller,
    *align(set, utterances) {
      for (const batch of inBatches(utterances, framesOf, framesAtOnce)) {
        const heard = batch.map((utterance) => ({ utterance, features: set.cepstraOf(utterance) }))
        yield alignBatch(speller, heard, (requests) =>
          alignWithGaussians(mixtures, requests, session.device.threads).map(({ alignment }) => alignment),
        )
      }
    },
  }
}

/** Whole priors are divided out, as the lattice criteria do. */
export function networkSource(
  session: Session,
  model: NetworkModel,
  hmm: HmmModel,
  lexicon: Lexicon,
): AlignmentSource {
  const { job, folder, device } = session
  const speller = hmmSpeller(hmm, lexicon)
  return {
    hmm,
    speller,
    async *align({ prepared }, utterances) {
      const byKey = new Map(utterances.map((utterance) => [utterance.key, utterance]))
      const features = path.join(folder, 'aligning.scp')
      writeFeatureList(features, prepared, (key) => byKey.has(key))
      try {
        for await (const batch of model.hearFeatures({ extraInputs: job.corpus.extraInputs, features })) {
          const scored = batch.flatMap((heard) => {
            const utterance = byKey.get(heard.key)
            return utterance ? { utterance, scores: model.scoresOf(heard, 1) } : []
          })
          yield alignBatch(speller, scored, (requests) => align(requests, device.threads))
        }
      } finally {
        fs.rmSync(features, { force: true })
      }
    },
  }
}
