import { PbfWriter } from 'pbf'

/** A SentencePiece model of these pieces and scores. `<unk>` and pieces such as `<0xC3>` get their own kinds. */
export function sentencePieceBytes(scores, algorithm = 'unigram') {
  const pbf = new PbfWriter()
  // A whole number would come first among an object's keys.
  const pieces = Object.entries(scores).sort((a, b) => b[1] - a[1])
  for (const [text, score] of pieces) {
    pbf.writeMessage(1, () => {
      pbf.writeStringField(1, text)
      pbf.writeFloatField(2, score)
      pbf.writeVarintField(3, text === '<unk>' ? 2 : text.startsWith('<0x') ? 6 : 1)
    })
  }
  pbf.writeMessage(2, () => pbf.writeVarintField(3, algorithm === 'bpe' ? 2 : 1))
  pbf.writeMessage(3, () => pbf.writeStringField(1, 'nmt_nfkc'))
  return Buffer.from(pbf.finish())
}
