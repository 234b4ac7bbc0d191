// SentencePiece's .model: the protocol buffer ModelProto of sentencepiece_model.proto, whose field numbers stand here.
import { PbfReader } from 'pbf'
import { InputError } from '../../schema/errors.ts'

const pieceKinds = ['normal', 'unknown', 'control', 'user-defined', 'unused', 'byte'] as const
const algorithms = ['unigram', 'bpe', 'word', 'character'] as const

export interface Piece {
  readonly text: string
  /** Unigram: a log probability. BPE: the higher, the sooner the piece is merged. */
  readonly score: number
  readonly kind: (typeof pieceKinds)[number]
}

export interface SentencePieceModel {
  readonly file: string
  /** By id. */
  readonly pieces: readonly Piece[]
  readonly algorithm: (typeof algorithms)[number]
  /** The name of its rule, such as `nmt_nfkc` or `identity`. */
  readonly normalization: string
}

type Writable<Type> = { -readonly [Key in keyof Type]: Type[Key] }

/** A model starts with its first piece: field 1, a length, and in that the piece's text, field 1 again. */
export function isSentencePiece(head: Uint8Array): boolean {
  return head[0] === 0x0a && head[2] === 0x0a && head[4 + head[3]] === 0x15
}

function readPieceField(field: number, piece: Writable<Piece>, pbf: PbfReader): void {
  if (field === 1) piece.text = pbf.readString()
  else if (field === 2) piece.score = pbf.readFloat()
  else if (field === 3) piece.kind = pieceKinds[pbf.readVarint() - 1] ?? 'unused'
}

export function parseSentencePiece(bytes: Uint8Array, file: string): SentencePieceModel {
  const pieces: Piece[] = []
  const model: Writable<SentencePieceModel> = {
    file,
    pieces,
    algorithm: 'unigram',
    normalization: 'identity',
  }
  const pbf = new PbfReader(bytes)
  const readTrainerField = (field: number): void => {
    if (field === 3) model.algorithm = algorithms[pbf.readVarint() - 1] ?? 'unigram'
  }
  const readNormalizerField = (field: number): void => {
    if (field === 1) model.normalization = pbf.readString()
  }
  let isWhole = false
  try {
    pbf.readFields((field) => {
      if (field === 1)
        pieces.push(pbf.readMessage<Piece>(readPieceField, { text: '', score: 0, kind: 'normal' }))
      else if (field === 2) pbf.readMessage(readTrainerField, null)
      else if (field === 3) pbf.readMessage(readNormalizerField, null)
      // The settings follow the pieces.
      isWhole ||= field > 1
    }, null)
  } catch {
    isWhole = false
  }
  if (isWhole && pbf.pos === bytes.length) return model
  throw new InputError('this SentencePiece model is damaged or cut short. Copy it again.', { file })
}
