import {
  alignedDocuments,
  type AlignmentReport,
  realignedPiece,
} from '../../../engine/diagnosis/annotation/aligning.ts'
import { InputError } from '../../../engine/schema/errors.ts'
import type {
  AlignedStretch,
  AnnotationDocument,
  StretchRequest,
} from '../../../engine/schema/view/annotation.ts'
import type { AudioSource } from '../../../engine/schema/view/sound.ts'
import { type Aligner, openAligner } from '../../../engine/stages/aligner/aligner.ts'

let last: { model: string; aligner: Aligner } | undefined

async function alignerOf(model: string): Promise<Aligner> {
  if (last?.model === model) return last.aligner
  const aligner = await openAligner(model, { device: 'cpu' })
  last?.aligner.close()
  last = { model, aligner }
  return aligner
}

export async function realign(
  model: string,
  audio: AudioSource,
  pieces: readonly StretchRequest[],
): Promise<AlignedStretch[]> {
  const aligner = await alignerOf(model)
  const answers: AlignedStretch[] = []
  for (const piece of pieces) answers.push(await realignedPiece(aligner, audio, piece))
  return answers
}

let documents: AsyncGenerator<AnnotationDocument, AlignmentReport>

/**
 * `gauge` lies in shared memory, since this thread is too busy to answer while it aligns. Its first value gets the share
 * done, and its second is set to ask for a stop.
 */
export async function begin(model: string, paths: readonly string[], gauge: Float64Array): Promise<void> {
  documents = alignedDocuments(await alignerOf(model), model, paths, (share) => {
    if (gauge[1]) throw new InputError('Stopped.')
    gauge[0] = share
  })
}

export function next(): Promise<IteratorResult<AnnotationDocument, AlignmentReport>> {
  return documents.next()
}
