// A CTC model's loss on a corpus. Its scores are kept as dumps, so that the window opens them as it does any others.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { checkOutputs, unguarded } from '../../formats/io/guard.ts'
import { keyOfFile, safeFileName } from '../../formats/io/paths.ts'
import { writeFileAtomically } from '../../formats/io/write.ts'
import { writeNpyMatrix } from '../../formats/npy.ts'
import { requireNoOtherRun } from '../../runs/new-folder.ts'
import { isRunFolder } from '../../runs/run-folder.ts'
import { InputError } from '../../schema/errors.ts'
import { secondsPerFrame } from '../../schema/frame-clock.ts'
import { CriterionConfig } from '../../schema/job/criterion.ts'
import type { ModelUse } from '../../stages/models/model-use.ts'
import { withModel } from '../../stages/models/open-model.ts'
import { scoreFiles, type ScoreReport } from './score-files.ts'

/** The parts of the folder that hold what the model gave. */
const [scoresName, tokensName] = ['model-scores', 'model-tokens.json']

function scoreInto(out: string, use: ModelUse, isKept: boolean): Promise<ScoreReport> {
  const [features, tokens] = [path.join(out, scoresName), path.join(out, tokensName)]
  requireNoOtherRun(out)
  if (!isRunFolder(out)) {
    checkOutputs([tokens])
    if (fs.existsSync(features) && !fs.existsSync(tokens))
      throw new InputError('exists, and would be replaced. Choose another folder.', { file: features })
  }
  return withModel(use.model, use, async ({ name, acoustic }, device) => {
    if (acoustic.units.kind !== 'ctc')
      throw new InputError('is no CTC model. Rank a corpus with it by "latticework suspects".', {
        file: use.model,
      })
    const { classNames, blank, separator, unit, sentencePiece } = acoustic.units.tokens
    if (unit === 'phones' && !use.lexicon)
      throw new InputError('has phones for tokens. Give its lexicon with --lexicon.', { file: use.model })
    const hearing = await acoustic.hearCorpus(use.data, use.onProgress)
    fs.rmSync(features, { recursive: true, force: true })
    if (isRunFolder(out)) unguarded(() => writeFileAtomically(tokens, JSON.stringify(classNames)))
    else writeFileAtomically(tokens, JSON.stringify(classNames))
    for await (const batch of hearing.batches) {
      for (const { source, logits } of batch)
        unguarded(() => writeNpyMatrix(path.join(features, `${safeFileName(source.sourceKey)}.npy`), logits))
    }
    const wordSeparator =
      separator === null || classNames[separator] === ' ' ? undefined : classNames[separator]
    const lexicon = unit === 'phones' ? use.lexicon : undefined
    return scoreFiles(device, {
      name: `${keyOfFile(name)} on ${keyOfFile(path.resolve(use.data))}`,
      corpus: {
        features,
        transcripts: use.data,
        tokens: sentencePiece?.file ?? tokens,
        targetUnit: unit,
        wordSeparator,
        lexicon,
      },
      criterion: CriterionConfig.parse({ kind: 'ctc', blank }),
      values: 'logits',
      frameSeconds: secondsPerFrame(acoustic.clock),
      audio: use.data,
      out: isKept ? out : undefined,
      notes: hearing.notes,
      leftOut: hearing.skipped.map(({ key, reason, cause }) => ({
        key,
        reason,
        cause,
        status: 'skipped',
        frames: 0,
      })),
    })
  })
}

/** With `out`, leaves a folder that the window can open. */
export async function scoreModel(use: ModelUse, out?: string): Promise<ScoreReport> {
  if (out !== undefined) return scoreInto(out, use, true)
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'latticework-'))
  try {
    return await unguarded(() => scoreInto(folder, use, false))
  } finally {
    fs.rmSync(folder, { recursive: true, force: true })
  }
}
