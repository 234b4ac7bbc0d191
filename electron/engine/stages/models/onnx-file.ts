// An .onnx file as a MODEL. It knows no words: a lexicon and a language model are the user's to give.
import fs from 'node:fs'
import path from 'node:path'
import type { TokenChoice } from '../../acoustic/onnx/model-tokens.ts'
import { openOnnxModel } from '../../acoustic/onnx/onnx-model.ts'
import { extensionOf, isFile, isFolder } from '../../formats/io/paths.ts'
import type { SpeechModel } from '../../recognition/speech-model.ts'
import { isRunFolder } from '../../runs/run-folder.ts'
import { criterionFacts } from '../../schema/job/criterion.ts'
import { DecodingConfig } from '../../schema/job/search.ts'
import { readLexicon } from '../../text/lexicon.ts'
import type { CorpusConfig } from '../../schema/job/corpus.ts'

export type OnnxChoice = TokenChoice & Pick<CorpusConfig, 'lexicon'>

/** `source` itself if it is named as one, or the one model of a folder that an export made. */
export function onnxFileOf(source: string): string | undefined {
  const isOnnx = (file: string): boolean => extensionOf(file) === '.onnx'
  if (!isFolder(source)) return isOnnx(source) ? source : undefined
  if (isRunFolder(source)) return undefined
  const names = fs.readdirSync(source).filter(isOnnx)
  return [names.length === 1 ? names[0] : 'model.onnx', 'onnx/model.onnx']
    .map((name) => path.join(source, name))
    .find(isFile)
}

export async function openOnnxFile(file: string, threads: number, choice: OnnxChoice): Promise<SpeechModel> {
  const lexicon = choice.lexicon === undefined ? undefined : readLexicon(choice.lexicon)
  return {
    name: path.basename(file),
    acoustic: await openOnnxModel(file, { ...choice, threads, lexicon }),
    decoding: DecodingConfig.parse({}),
    startWeights: { ...criterionFacts.ctc.decoding, priorScale: 0 },
  }
}
