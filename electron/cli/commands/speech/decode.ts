import { InputError } from '../../../engine/schema/errors.ts'
import type { DecodingWeights, ErrorRateDifference } from '../../../engine/schema/job/search.ts'
import {
  compareErrorRates,
  describeDifference,
  describeErrorRate,
} from '../../../engine/recognition/error-rate.ts'
import {
  type AddCommand,
  anyNumber,
  notNegative,
  type OutputOptions,
  integerFrom,
  positiveNumber,
} from '../../options.ts'
import { printResult } from '../../output.ts'
import { addRunCommand, warnAbout } from './run-options.ts'
import { decodeCorpus, type Recognition } from '../../../engine/stages/models/decode-corpus.ts'
import type { ModelUse } from '../../../engine/stages/models/model-use.ts'

interface Options extends OutputOptions, Omit<ModelUse, 'model'>, Partial<DecodingWeights> {
  readonly baseline?: string
  readonly baselineStage?: string
}

type Comparison = ErrorRateDifference & { readonly run: string; readonly stage: string; readonly wer: number }

/** The baseline keeps its own weights, and is scored in the same way. */
async function compare(run: string, options: Options, system: Recognition): Promise<Comparison> {
  const { baseline = run, baselineStage: stage, data, device, threads, lexicon, lm, trustModule } = options
  if (!system.errorRate) throw new InputError('has no transcripts, which a comparison needs.', { file: data })
  const { mergesHomophones: mergeHomophones } = system
  const other = await decodeCorpus({
    model: baseline,
    stage,
    data,
    device,
    threads,
    lexicon,
    lm,
    trustModule,
    mergeHomophones,
  })
  if (!other.errorRate || other.utterances.length !== system.utterances.length) {
    throw new InputError('the two runs could not decode the same utterances, so they cannot be paired.', {
      file: data,
    })
  }
  return {
    run: baseline,
    stage: other.stage,
    wer: other.errorRate.wer,
    ...compareErrorRates(system.utterances, other.utterances),
  }
}

function describe({ hypotheses, errorRate, stage }: Recognition, baseline?: Comparison): string {
  const lines = Array.from(hypotheses, ([key, text]) => `${key} ${text}`)
  if (errorRate) lines.push('', `Stage "${stage}": ${describeErrorRate(errorRate)}`)
  if (baseline)
    lines.push(`Against stage "${baseline.stage}" of ${baseline.run}: ${describeDifference(baseline)}`)
  return lines.join('\n')
}

async function decode(run: string, options: Options): Promise<void> {
  const recognition = await decodeCorpus({ ...options, model: run })
  warnAbout(recognition)
  const baseline =
    (options.baseline ?? options.baselineStage) ? await compare(run, options, recognition) : undefined
  const { errorRate, hypotheses, ...rest } = recognition
  const document = { hypotheses: Object.fromEntries(hypotheses), ...errorRate, baseline, ...rest }
  printResult(options, document, () => describe(recognition, baseline))
}

export const addDecodeCommand: AddCommand = (program) => {
  addRunCommand(
    program,
    'decode',
    'recognise recordings and, where they have transcripts, count the word errors',
  )
    .option('--lm <file>', 'an ARPA model, in place of the run’s')
    .option('--lm-weight <weight>', 'in place of the tuned one', notNegative)
    .option('--word-penalty <score>', 'in place of the tuned one; negative gives fewer words', anyNumber)
    .option('--prior-scale <scale>', 'in place of the tuned one', notNegative)
    .option(
      '--beam <width>',
      'in place of the job’s; wider is slower, and makes fewer search errors',
      positiveNumber,
    )
    .option('--max-active <paths>', 'in place of the job’s', integerFrom(1))
    .option('--greedy', 'CTC over characters: take the best class of each frame')
    .option('--merge-homophones', 'count words with the same pronunciations, such as O and OH, as one')
    .option('--baseline <run>', 'also decode with this run, and give the paired difference')
    .option('--baseline-stage <name>', 'the baseline’s stage; alone, another stage of this run')
    .action(decode)
}
